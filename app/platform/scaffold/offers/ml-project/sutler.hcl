
# A bundle is several resources with one form and one review. Each is named <the bundle's name>-<part>.
bundle "ml-project" {
  label       = "ML project"
  description = "A bucket, a GPU namespace with your token in it, a database for MLflow, and a DNS name."
  usage       = "bundles/ml-project.md.tmpl"

  part "data" {
    kind  = "bucket"
    label = "Bucket"
  }

  part "gpus" {
    kind     = "quota"
    label    = "GPU namespace"
    defaults = { gpus = 1, memory = "64Gi" }
  }

  part "token" {
    kind     = "secret"
    label    = "Token"
    values   = { namespace = part.gpus.outputs.namespace }
    defaults = { key = "HF_TOKEN" }
  }

  part "db" {
    kind  = "database"
    label = "Database"
  }

  part "www" {
    kind  = "dns"
    label = "DNS name"
    name  = bundle.name
  }
}
