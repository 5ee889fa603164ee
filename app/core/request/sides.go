package request

// A request's transitions, and the questions that go with them, are grouped by who causes them. Each group below is the
// request itself, so what is changed through one is seen through all.

// Review is what reviewers decide: in the portal, on the forge, or by a rule.
type Review struct{ *Request }

// Review returns the reviewers' side of the request.
func (r *Request) Review() Review { return Review{r} }

// Rework is what people do to change a request's course: amend, retry, revert, cancel, import, forget or unlock.
type Rework struct{ *Request }

// Rework returns the team's side of the request.
func (r *Request) Rework() Rework { return Rework{r} }

// Work is what the worker records on the way from plan to outputs.
type Work struct{ *Request }

// Work returns the worker's side of the request.
func (r *Request) Work() Work { return Work{r} }

// Proposal is what becomes of the request's branches and merge requests.
type Proposal struct{ *Request }

// Proposal returns the forge's side of the request.
func (r *Request) Proposal() Proposal { return Proposal{r} }

// Delegation is what passes between Sutler and an external applier. Where there is none, its questions answer no.
type Delegation struct{ *Request }

// Delegation returns the external applier's side of the request.
func (r *Request) Delegation() Delegation { return Delegation{r} }

// Wording is the sentences and notices that people read about the request. It changes nothing.
type Wording struct{ *Request }

// Wording returns the readers' side of the request.
func (r *Request) Wording() Wording { return Wording{r} }
