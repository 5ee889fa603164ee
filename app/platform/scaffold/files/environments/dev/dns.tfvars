# Names become <name>.<team>.dev.<zone>. Replace this.
zone = "ml.example.com"
