package apptest

// People whom only some tests' sutler.hcl gives a role. The demo has namesakes of the first three, if it has their blocks.
const (
	AlphaLead        = "alpha-lead"
	NetworkApprover  = "network-approver"
	SecurityApprover = "security-approver"
	BetaReviewer     = "beta-reviewer"
)

// AlphaWithLeads takes the place of team alpha's block.
const AlphaWithLeads = `team "alpha" {
  groups = ["ml-alpha"]
  leads { groups = ["ml-alpha-leads"] }
}`

// SignInApprovers has each of them sign in and make a token, in the groups ml-alpha-leads, network, security and beta-platform.
// sutler.hcl has to give each a role.
func (s *Server) SignInApprovers(people ...string) *Server {
	groups := map[string]string{
		AlphaLead: "ml-alpha-leads", NetworkApprover: "network", SecurityApprover: "security", BetaReviewer: "beta-platform",
	}
	for _, who := range people {
		s.SSO.Set(who, InGroups(groups[who]))
		s.Tokens[who] = s.SignIn(who).MakeToken("tests", "")
	}
	return s
}
