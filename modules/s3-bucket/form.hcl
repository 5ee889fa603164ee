title       = "Bucket"
description = "Private S3 storage for datasets, checkpoints and artifacts."
icon        = "storage"

platform = ["endpoint", "region", "prefix", "team_principals", "noncurrent_days", "tags"]

unique "bucket" {
  name = local.bucket
}

field "name" {
  placeholder = "datasets"
}

field "description" {
  label       = "What it holds"
  help        = "One line for whoever finds this bucket later."
  placeholder = "Training sets for the ranking model"
}

field "lifecycle_days" {
  label = "Delete objects after"
  unit  = "days"
  help  = "Counted from each object's upload. Leave it blank to keep objects for good."
}

field "versioning" {
  label = "Keep earlier versions"
  help  = "Overwritten and deleted objects can be restored for a while. This uses more storage."
}
