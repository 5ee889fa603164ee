locals {
  bucket = "${var.prefix}${var.team}-${var.environment}-${var.name}"

  # S3 servers allow few characters in a tag, so the tag holds what it can of the description.
  description_tag = trimspace(replace(var.description, "/[^A-Za-z0-9+=._:@-]+/", " "))

  tags = merge(
    var.tags,
    { team = var.team, environment = var.environment, managed-by = "sutler" },
    local.description_tag == "" ? {} : { description = local.description_tag },
  )
}
