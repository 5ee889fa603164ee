title       = "Bucket access"
description = "Read access for your team to another team's bucket. That team has to approve it."
icon        = "storage"

platform = ["region", "team_principals"]

# No plan starts unless the server's credentials have one of these: keys, a file with profiles, a web identity,
# a container's role, or the host's instance role. "|" means or, and "+" means and.
needs_credentials = [
  "AWS_ACCESS_KEY_ID+AWS_SECRET_ACCESS_KEY | AWS_CONFIG_FILE | AWS_SHARED_CREDENTIALS_FILE | AWS_ROLE_ARN+AWS_WEB_IDENTITY_TOKEN_FILE | AWS_CONTAINER_CREDENTIALS_RELATIVE_URI | AWS_CONTAINER_CREDENTIALS_FULL_URI | AWS_EC2_METADATA_DISABLED=false",
]

destroy_advice = "The team can no longer read the bucket. The bucket and its objects stay as they are."

field "name" {
  placeholder = "product-photos"
}

field "bucket" {
  label = "Bucket"
  help  = "The bucket that your team wants to read."
  fixed = true

  reference {
    kind   = "bucket"
    output = "bucket"
    teams  = "any"

    same_target = true # An IAM policy is enough only within one account.
  }
}

consequence {
  text = "Team ${var.team} can list and read every object in the bucket, also those that are added later. It cannot change or delete any."
}

consequence {
  text = "The team that owns the bucket can end the access. Copies that were made until then are not taken back."
}

# The check has no credentials, so the bucket turns it away. It shows only that the bucket exists.
health "http" {
  url    = "${output.endpoint}/${output.bucket}"
  status = [200, 403]
}
