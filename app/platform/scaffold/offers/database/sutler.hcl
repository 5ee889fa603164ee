kind "database" { module = "modules/postgres-database" }
