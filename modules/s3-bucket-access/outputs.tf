output "bucket" {
  description = "The full name of the bucket that the team may read."
  value       = var.bucket
}

output "uri" {
  description = "The bucket as most data tools name it."
  value       = "s3://${var.bucket}"
}

output "endpoint" {
  description = "The S3 server's URL."
  value       = local.created.endpoint
}

output "region" {
  description = "The region to sign requests for."
  value       = var.region
}
