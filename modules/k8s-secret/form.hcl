title       = "Secret"
description = "A token or an API key, as a Kubernetes Secret in one of your team's namespaces."
icon        = "key"

platform = ["cluster_url"]

# No plan starts unless the server's credentials have one of these: a kubeconfig, a token, a client certificate,
# or the service account of Sutler's own pod. "|" means or, and "+" means and.
needs_credentials = [
  "KUBE_CONFIG_PATH | KUBE_CONFIG_PATHS | KUBE_HOST+KUBE_TOKEN | KUBE_HOST+KUBE_CLIENT_CERT_DATA+KUBE_CLIENT_KEY_DATA | KUBERNETES_SERVICE_HOST+KUBERNETES_SERVICE_PORT",
]

destroy_advice = "Pods that use the Secret cannot start once it is deleted. The token itself stays valid, so revoke it where it was issued."

field "name" {
  placeholder = "huggingface"
}

field "namespace" {
  label = "Namespace"
  help  = "Only pods in this namespace can use the Secret."
  fixed = true

  reference {
    kind   = "quota"
    output = "namespace"

    same_target = true # The credentials reach only one cluster.
  }
}

field "key" {
  label       = "Variable"
  help        = "Your pods find the value in the environment variable of this name."
  placeholder = "HF_TOKEN"
}

field "value" {
  label  = "Value"
  help   = "Paste the token or the key. You can replace it later."
  secret = true
}

consequence {
  text = "Everyone who may work in the namespace can read the value from Kubernetes, and so can the cluster's admins."
}

consequence {
  text = "Pods read ${var.key} when they start. After you replace the value, restart them."
}

# The check has no credentials, so it shows only that the cluster answers.
health "tcp" {
  when    = output.cluster_url != ""
  address = output.cluster_url
}
