package audit

// RevealSecret is a person reading a secret output.
const RevealSecret Action = "secret.reveal"
