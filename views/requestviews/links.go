package requestviews

// maxUserLines is the most users that a request's page names.
const maxUserLines = 20

func usesOrUse(resources int) string {
	if resources == 1 {
		return "uses"
	}
	return "use"
}
