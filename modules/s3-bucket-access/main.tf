terraform {
  required_version = ">= 1.10"

  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws", version = "6.22.1" }
  }
}

# Credentials come from the environment: AWS_ACCESS_KEY_ID and the like.
provider "aws" {
  region      = var.region
  max_retries = 5
}

data "aws_partition" "current" {}

data "aws_caller_identity" "current" {}

# A bucket has only one policy, and that belongs to the bucket's own state. So the access is an inline policy on each of the
# reading team's identities. Within one account, that is enough.
locals {
  principals  = toset(var.team_principals[var.team])
  policy_name = "sutler.${var.team}.${var.environment}.${var.name}"
  bucket_arn  = "arn:${data.aws_partition.current.partition}:s3:::${var.bucket}"

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Sid = "ListBucket", Effect = "Allow", Action = ["s3:GetBucketLocation", "s3:ListBucket"], Resource = [local.bucket_arn] },
      { Sid = "ReadObjects", Effect = "Allow", Action = ["s3:GetObject"], Resource = ["${local.bucket_arn}/*"] },
    ]
  })

  # IAM finds an identity by its name alone. For an ARN of another account, it could find a different identity here.
  in_this_account = alltrue([for arn in local.principals : split(":", arn)[4] == data.aws_caller_identity.current.account_id])
  other_account   = "Your team has an identity in another AWS account than the buckets. Ask the platform team for another way to share the data."
}

resource "aws_iam_role_policy" "read" {
  for_each = { for arn in local.principals : arn => basename(arn) if strcontains(arn, ":role/") }

  name   = local.policy_name
  role   = each.value
  policy = local.policy

  lifecycle {
    precondition {
      condition     = local.in_this_account
      error_message = local.other_account
    }
  }
}

resource "aws_iam_user_policy" "read" {
  for_each = { for arn in local.principals : arn => basename(arn) if strcontains(arn, ":user/") }

  name   = local.policy_name
  user   = each.value
  policy = local.policy

  lifecycle {
    precondition {
      condition     = local.in_this_account
      error_message = local.other_account
    }
  }
}

locals {
  created = {
    endpoint = "https://s3.${var.region}.${data.aws_partition.current.dns_suffix}"
  }
}
