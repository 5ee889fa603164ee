terraform {
  required_version = ">= 1.10"

  required_providers {
    dns = { source = "registry.terraform.io/hashicorp/dns", version = "3.5.0" }
  }
}

# The server and its TSIG key come from the environment: DNS_UPDATE_SERVER, DNS_UPDATE_PORT,
# DNS_UPDATE_KEYNAME, DNS_UPDATE_KEYALGORITHM and DNS_UPDATE_KEYSECRET.
provider "dns" {}

resource "dns_a_record_set" "this" {
  count = var.type == "A" ? 1 : 0

  zone      = "${local.zone}."
  name      = local.host
  addresses = local.records
  ttl       = var.ttl
}

resource "dns_aaaa_record_set" "this" {
  count = var.type == "AAAA" ? 1 : 0

  zone      = "${local.zone}."
  name      = local.host
  addresses = local.records
  ttl       = var.ttl
}

resource "dns_txt_record_set" "this" {
  count = var.type == "TXT" ? 1 : 0

  zone = "${local.zone}."
  name = local.host
  txt  = local.records
  ttl  = var.ttl
}

resource "dns_cname_record" "this" {
  count = var.type == "CNAME" ? 1 : 0

  zone  = "${local.zone}."
  name  = local.host
  cname = local.records[0]
  ttl   = var.ttl

  # A server ignores a CNAME beside other records. When the type changes, this makes the
  # engine finish removing the old record before it adds the new one, in either direction.
  depends_on = [dns_a_record_set.this, dns_aaaa_record_set.this, dns_txt_record_set.this]
}

locals {
  created = {
    nameserver      = var.nameserver
    nameserver_port = var.nameserver_port
  }
}
