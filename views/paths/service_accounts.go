package paths

// ServiceAccounts is the list of service accounts.
const ServiceAccounts = "/service-accounts"

// ServiceAccount is the page of the service account with the address TEAM/NAME.
func ServiceAccount(address string) string { return ServiceAccounts + "/" + address }
