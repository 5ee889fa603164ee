# For an S3 server such as MinIO. Leave it out for AWS.
# endpoint = "https://minio.example.com"

# On AWS, bucket names are shared by all customers, so put your organisation's in front.
# prefix = "example-"

region = "us-east-1"

# Who may read and write a team's buckets is set in the team's block in sutler.hcl.
