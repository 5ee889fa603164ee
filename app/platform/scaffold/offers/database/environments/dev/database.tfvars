# The PostgreSQL server that gets the teams' databases. Replace this.
host = "postgres.dev.example.com"

# The role that Sutler signs in as. It needs CREATEDB and CREATEROLE.
# Its password is PGPASSWORD in the server's credentials.
admin_role = "sutler"
