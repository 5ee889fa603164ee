consequence {
  text = "In this demo, the server only checks the password. It stores no tables."
}
