locals {
  # A new name would replace the bucket, so the name stays when another team takes over. Tags and access follow var.team.
  team_in_name = coalesce(var.original_team, var.team)

  bucket = "${var.prefix}${local.team_in_name}-${var.environment}-${var.name}"

  # S3 servers allow few characters in a tag, so the tag holds what it can of the description.
  description_tag = trimspace(replace(var.description, "/[^A-Za-z0-9+=._:@-]+/", " "))

  tags = merge(
    var.tags,
    { team = var.team, environment = var.environment, managed-by = "sutler" },
    local.description_tag == "" ? {} : { description = local.description_tag },
  )
}
