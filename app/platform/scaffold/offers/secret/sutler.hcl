kind "secret" { module = "modules/k8s-secret" }
