# Names become <name>.<team>.prod.<zone>. Replace this.
zone = "ml.example.com"
