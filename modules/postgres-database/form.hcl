title       = "Database"
description = "A PostgreSQL database of your own, for MLflow, Optuna or your application."
icon        = "storage"

platform = ["host", "port", "sslmode", "admin_role", "max_connections"]

# No plan starts unless the server's credentials have the password of admin_role.
needs_credentials = [
  "PGPASSWORD",
]

# The team's members may reveal these outputs, and may ask for a new password.
secret_outputs = ["password", "url", "sqlalchemy_url"]
rotate_with    = "rotation"

destroy_advice = "Save whatever is still needed first, with pg_dump. Then empty the database yourself, with DROP SCHEMA public CASCADE. Deleting a database fails while its schema public holds anything. Any other schemas are deleted with the database."

unique "database" {
  name = local.database
}

field "name" {
  placeholder = "experiments"
}

field "connections" {
  label = "Connections"
  help  = "How many connections your programs may have open at the same time. An MLflow server uses a few for each of its workers."
}

consequence {
  text = "Team ${var.team} gets a role that owns the database. The roles of other databases cannot connect to it."
}

consequence {
  text = "The password is generated. Members of your team can reveal it on the database's page, and can ask for a new one."
}

consequence {
  text = "This request sets up no backups. Ask the platform team how the server is backed up."
}

# The check has no credentials, so it shows only that the server answers.
health "tcp" {
  address = output.address
}
