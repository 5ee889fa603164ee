output "bucket" {
  description = "The bucket's full name."
  value       = local.created.bucket
}

output "endpoint" {
  description = "The S3 server's URL."
  value       = local.created.endpoint
}

output "region" {
  description = "The region to sign requests for."
  value       = var.region
}

output "uri" {
  description = "The bucket as most data tools name it."
  value       = "s3://${local.created.bucket}"
}

output "auth" {
  description = "Which credentials to use: team means your team's own S3 keys, and none means that you need no keys."
  value       = local.created.auth
}
