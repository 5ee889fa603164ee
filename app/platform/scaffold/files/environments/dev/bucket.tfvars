# For an S3 server such as MinIO. Leave it out for AWS.
# endpoint = "https://minio.example.com"

# On AWS, bucket names are shared by all customers, so put your organisation's in front.
# prefix = "example-"

region = "us-east-1"

# Who may read and write each team's buckets. Replace these.
team_principals = {
  alpha = ["arn:aws:iam::000000000000:role/ml-alpha-dev"]
  beta  = ["arn:aws:iam::000000000000:role/ml-beta-dev"]
}
