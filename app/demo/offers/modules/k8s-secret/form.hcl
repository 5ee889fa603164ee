consequence {
  text    = "In this demo, anyone on this computer can read the value from the sandbox. Do not enter a real token."
  warning = true
}
