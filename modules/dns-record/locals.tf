locals {
  # A new name would replace the record, so the name stays when another team takes over.
  team_in_name = coalesce(var.original_team, var.team)

  zone = lower(trimsuffix(var.zone, "."))
  host = "${var.name}.${local.team_in_name}.${var.environment}"
  fqdn = "${local.host}.${local.zone}"

  # A CNAME target without its final dot would be read as a name inside the zone.
  records = var.type == "CNAME" ? tolist([for r in var.records : "${trimsuffix(r, ".")}."]) : var.records
}
