region = "us-east-1"

# Who may read and write each team's buckets.
team_principals = {
  alpha = ["arn:aws:iam::000000000000:role/ml-alpha-prod"]
  beta  = ["arn:aws:iam::000000000000:role/ml-beta-prod"]
  gamma = ["arn:aws:iam::000000000000:role/ml-gamma-prod"]
}
