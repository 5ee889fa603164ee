package ui

// Status is a state as a badge shows it.
type Status struct {
	Tone  Tone
	Label string
}

// Look is the tone and the icon of something that is no state, such as a kind of event.
type Look struct {
	Tone Tone
	Icon string
}

// Step is one stage of a process. State says in words what its tone shows.
type Step struct {
	Label, State string
	Tone         Tone
	Current      bool
}
