package main

import (
	"github.com/alecthomas/kong"

	"github.com/sutler-portal/sutler/app/cli"
)

const description = "Sutler is a self-service infrastructure portal. " +
	"To use a portal, set SUTLER_URL to its address and SUTLER_TOKEN to an API token from its page /tokens."

// groups are the headings of the help.
var groups = kong.Groups{
	"read":     "Look things up",
	"request":  "Request a change",
	"open":     "Work on an open request",
	"review":   "Review requests",
	"account":  "Your account and your shell",
	"admin":    "Administer a portal",
	"pipeline": "In an external applier's pipeline (Atlantis or CI)",
	"repo":     "Maintain a platform repository",
	"server":   "Run a portal, on its server",
}

// commands is every command, in the order of the help.
type commands struct {
	Catalog   cli.Catalog   `cmd:"" group:"read" help:"List what you can request, or the fields of one type."`
	List      cli.List      `cmd:"" group:"read" help:"List requests, or resources."`
	Show      cli.Show      `cmd:"" group:"read" help:"Show a request with its values, plan and timeline."`
	Status    cli.Status    `cmd:"" group:"read" help:"Show whether a resource is up to date and working."`
	Refresh   cli.Refresh   `cmd:"" group:"read" help:"Check now whether a resource was changed outside Sutler."`
	Outputs   cli.Outputs   `cmd:"" group:"read" help:"Print the outputs of a resource, or of a whole team."`
	History   cli.History   `cmd:"" group:"read" help:"List the requests that were made for a resource."`
	Attention cli.Attention `cmd:"" group:"read" help:"List the resources that are not up to date or not working."`
	Capacity  cli.Capacity  `cmd:"" group:"read" help:"Show free capacity, end dates and estimated costs."`

	Request   cli.Request   `cmd:"" group:"request" help:"Request a new resource. Add --dry-run to only check it."`
	Bundles   cli.Bundles   `cmd:"" group:"request" help:"Request, review and manage several resources as one."`
	Change    cli.Change    `cmd:"" group:"request" help:"Change some values of a resource."`
	Promote   cli.Promote   `cmd:"" group:"request" help:"Copy a resource's settings to the next environment."`
	RollBack  cli.RollBack  `cmd:"" group:"request" help:"Go back to the settings of an earlier request."`
	Extend    cli.Extend    `cmd:"" group:"request" help:"Move the end date of something temporary."`
	Sync      cli.Sync      `cmd:"" group:"request" help:"Apply the configuration that is in the repository."`
	KeepDrift cli.KeepDrift `cmd:"" group:"request" help:"Keep a change that was made outside Sutler."`
	Import    cli.Import    `cmd:"" group:"request" help:"Have Sutler manage something that exists already."`
	EndAccess cli.EndAccess `cmd:"" group:"request" help:"End another team's use of one of your resources."`
	Transfer  cli.Transfer  `cmd:"" group:"request" help:"Give a resource to another team."`
	Rotate    cli.Rotate    `cmd:"" group:"request" help:"Get new values for a resource's secret outputs, such as a password."`
	Delete    cli.Delete    `cmd:"" group:"request" help:"Delete a resource, with any data in it."`
	Forget    cli.Forget    `cmd:"" group:"request" help:"Stop managing a resource, and keep the real resource."`

	TransferAll cli.TransferAll `cmd:"" group:"request" help:"Give all of a team's resources to another team."`

	Amend         cli.Amend         `cmd:"" group:"open" help:"Edit a request. It is then planned and reviewed again."`
	Comment       cli.Comment       `cmd:"" group:"open" help:"Comment on a request."`
	Cancel        cli.Cancel        `cmd:"" group:"open" help:"Cancel a request."`
	Retry         cli.Retry         `cmd:"" group:"open" help:"Try again after a request has stopped."`
	Revert        cli.Revert        `cmd:"" group:"open" help:"Undo a request that was not fully applied."`
	ImportInstead cli.ImportInstead `cmd:"" group:"open" help:"Import what exists already, instead of creating it."`
	ForgetInstead cli.ForgetInstead `cmd:"" group:"open" help:"Stop managing the resource of a request that cannot be fixed."`

	Approve        cli.Approve        `cmd:"" group:"review" help:"Approve a request's plan."`
	RequestChanges cli.RequestChanges `cmd:"" group:"review" help:"Send a request back to its team for changes."`
	Reject         cli.Reject         `cmd:"" group:"review" help:"Reject a request."`
	Apply          cli.Apply          `cmd:"" group:"review" help:"Start the apply, if the environment needs that step."`
	Accept         cli.Accept         `cmd:"" group:"review" help:"Accept the changes in a plan that nobody asked for."`
	Waive          cli.Waive          `cmd:"" group:"review" help:"Allow one plan although a policy denies it."`
	SyncAll        cli.SyncAll        `cmd:"" group:"review" help:"Request to apply a changed module to its resources."`
	HandWritten    cli.HandWritten    `cmd:"" group:"review" help:"See and plan changes that people wrote by hand."`

	Notifications   cli.Notifications   `cmd:"" group:"account" help:"Read your notifications, or turn emails on or off."`
	Tokens          cli.Tokens          `cmd:"" group:"account" help:"List or revoke API tokens."`
	ServiceAccounts cli.ServiceAccounts `cmd:"" group:"account" help:"Manage the accounts with which your team's pipelines act."`
	Completion      cli.Completion      `cmd:"" group:"account" help:"Print a script for tab completion in your shell."`

	Setup               cli.Setup               `cmd:"" group:"admin" help:"Have the portal check its set-up, and see what is left to do."`
	Operations          cli.Operations          `cmd:"" group:"admin" help:"Show the freezes, apply queues and state locks."`
	Freeze              cli.Freeze              `cmd:"" group:"admin" help:"Stop applies for a while, or allow them again."`
	Unlock              cli.Unlock              `cmd:"" group:"admin" help:"Release the state lock of an interrupted request."`
	State               stateCommands           `cmd:"" group:"admin" help:"Download, restore, export or unlock Terraform state."`
	Unclaimed           cli.Unclaimed           `cmd:"" group:"admin" help:"Give entries in shared variable files to teams."`
	DeleteAll           cli.DeleteAll           `cmd:"" group:"admin" help:"Delete the resources of a team that is gone."`
	ForgetAll           cli.ForgetAll           `cmd:"" group:"admin" help:"Stop managing the resources of a team that is gone."`
	People              cli.People              `cmd:"" group:"admin" help:"List people, or revoke someone's access."`
	NotificationTargets cli.NotificationTargets `cmd:"" group:"admin" help:"Test email, chat and webhook notifications."`
	Audit               cli.Audit               `cmd:"" group:"admin" help:"Export the audit log."`

	Report cli.Report `cmd:"" group:"pipeline" help:"Send a plan, its result or its outputs to Sutler."`
	Gate   cli.Gate   `cmd:"" group:"pipeline" help:"Succeed only if a plan is approved and may be applied now."`

	Init     initCommand  `cmd:"" group:"repo" help:"Create a platform repository, or add a sutler.hcl to existing code."`
	Check    checkCommand `cmd:"" group:"repo" help:"Check a platform repository for mistakes, and test its policies."`
	Validate cli.Validate `cmd:"" group:"repo" help:"Check values against a module's rules, without running Terraform."`

	Demo      demoCommand      `cmd:"" group:"server" help:"Try Sutler on this machine, with a sandbox and demo accounts."`
	Serve     serveCommand     `cmd:"" group:"server" help:"Run the portal."`
	Doctor    doctorCommand    `cmd:"" group:"server" help:"Check an installation, and say how to fix each problem. Run it with the same settings as serve."`
	Link      linkCommand      `cmd:"" group:"server" name:"sign-in-link" help:"Print a one-time link that signs in an admin without the identity provider."`
	Backup    backupCommand    `cmd:"" group:"server" help:"Save the database, the embedded repository and all state to one file. The server can keep running."`
	Restore   restoreCommand   `cmd:"" group:"server" help:"Make a new installation from a backup, on SQLite or PostgreSQL."`
	RotateKey rotateKeyCommand `cmd:"" group:"server" help:"Encrypt everything with a new secret key. Stop all servers first."`

	Version versionCommand `cmd:"" help:"Print the version of this program."`
}

type stateCommands struct {
	Versions cli.StateVersions `cmd:"" help:"List the saved versions of a resource's state."`
	Download cli.DownloadState `cmd:"" help:"Download one version of a resource's state."`
	Restore  cli.RestoreState  `cmd:"" help:"Make an earlier version of a resource's state the current one."`
	Decrypt  decryptCommand    `cmd:"" help:"On the server: decrypt a state that an apply with secrets could not save."`
	Export   exportCommand     `cmd:"" help:"On the server: write a resource's state to a file, and print the commands that manage it without Sutler."`
	Unlock   unlockCommand     `cmd:"" help:"On the server: release the lock that a killed apply left on a resource's state."`
}
