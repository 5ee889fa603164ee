// Package app holds no code of its own. docs/architecture.md says what each directory below it is for.
package app

import (
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/maintenance"
	"github.com/sutler-portal/sutler/app/server"
)

type Settings = installation.Settings
type ServerSettings = server.Settings
type Probes = server.Probes

const SuperviseCommand = installation.SuperviseCommand

var Connect = installation.Connect
var Serve = server.Serve
var Routes = server.Routes
var Doctor = maintenance.Doctor
var SignInLink = maintenance.SignInLink
var Backup = maintenance.Backup
var Restore = maintenance.Restore
var RotateKey = maintenance.RotateKey
var ExportState = maintenance.ExportState
var UnlockState = maintenance.UnlockState
