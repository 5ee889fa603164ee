package hosted

import "github.com/sutler-portal/sutler/app/infra/forge"

// Approval is forge.Approval.
type Approval = forge.Approval

// Comment is forge.Comment.
type Comment = forge.Comment

// Command is forge.Command.
type Command = forge.Command
