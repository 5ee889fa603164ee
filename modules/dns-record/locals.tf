locals {
  zone = lower(trimsuffix(var.zone, "."))
  host = "${var.name}.${var.team}.${var.environment}"
  fqdn = "${local.host}.${local.zone}"

  # A CNAME target without its final dot would be read as a name inside the zone.
  records = var.type == "CNAME" ? tolist([for r in var.records : "${trimsuffix(r, ".")}."]) : var.records
}
