hidden_outputs = ["internal"]

# Not scoped by team or environment, so that tests can make two resources want one name.
unique "note" {
  name = var.name
}
