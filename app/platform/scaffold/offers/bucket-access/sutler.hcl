kind "bucket-access" { module = "modules/s3-bucket-access" }
