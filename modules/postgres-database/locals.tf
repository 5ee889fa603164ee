locals {
  # A new name would replace the database, so the name stays when another team takes over.
  team_in_name = coalesce(var.original_team, var.team)

  # The database and its role have the same name. SQL would need quotes around a name with a hyphen.
  database = replace("${local.team_in_name}_${var.environment}_${var.name}", "-", "_")
}
