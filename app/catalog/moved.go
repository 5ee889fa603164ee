package catalog

import (
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/healthcheck"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/catalog/timespan"
)

// Answers is forms.Answers.
type Answers = forms.Answers

// JSON is forms.JSON.
type JSON = forms.JSON

// Preset is forms.Preset.
type Preset = forms.Preset

// Typed is forms.Typed.
type Typed = forms.Typed

// Verdict is forms.Verdict.
type Verdict = forms.Verdict

// Control is forms.Control.
type Control = forms.Control

// Choice is forms.Choice.
type Choice = forms.Choice

// Field is forms.Field.
type Field = forms.Field

// PresetBlock is forms.PresetBlock.
type PresetBlock = forms.PresetBlock

// Blank is forms.Blank.
type Blank = forms.Blank

// Input is forms.Input.
type Input = forms.Input

// Move is forms.Move.
type Move = forms.Move

// Consequence is forms.Consequence.
type Consequence = forms.Consequence

// Import is forms.Import.
type Import = forms.Import

// RootVariable is forms.RootVariable.
type RootVariable = forms.RootVariable

// Team is settings.Team.
type Team = settings.Team

// Environment is settings.Environment.
type Environment = settings.Environment

// Members is settings.Members.
type Members = settings.Members

// Only is settings.Only.
type Only = settings.Only

// Area is settings.Area.
type Area = settings.Area

// Reviewers is settings.Reviewers.
type Reviewers = settings.Reviewers

// SignInRule is settings.SignInRule.
type SignInRule = settings.SignInRule

// Deletion is settings.Deletion.
type Deletion = settings.Deletion

// Capacity is settings.Capacity.
type Capacity = settings.Capacity

// Use is settings.Use.
type Use = settings.Use

// AutoApproval is settings.AutoApproval.
type AutoApproval = settings.AutoApproval

// Price is settings.Price.
type Price = settings.Price

// Shared is sharedroot.Map.
type Shared = sharedroot.Map

// Holding is sharedroot.Ownership.
type Holding = sharedroot.Ownership

// Found is sharedroot.Candidate.
type Found = sharedroot.Candidate

// Engine is sharedroot.Engine.
type Engine = sharedroot.Engine

// Code is tfmodule.Code.
type Code = tfmodule.Code

// Read is tfmodule.Read.
type Read = tfmodule.Read

// Access is tfmodule.Access.
type Access = tfmodule.Access

// Probe is healthcheck.Probe.
type Probe = healthcheck.Probe

// DNSQuestion is healthcheck.DNSQuestion.
type DNSQuestion = healthcheck.DNSQuestion

// MaxAnswer is forms.MaxAnswer.
const MaxAnswer = forms.MaxAnswer

// MaxRows is forms.MaxRows.
const MaxRows = forms.MaxRows

// ShapeSuffix is forms.ShapeSuffix.
const ShapeSuffix = forms.ShapeSuffix

// BlankSuffix is forms.BlankSuffix.
const BlankSuffix = forms.BlankSuffix

// LeftOut is forms.LeftOut.
const LeftOut = forms.LeftOut

// Empty is forms.Empty.
const Empty = forms.Empty

// Null is forms.Null.
const Null = forms.Null

// AddMove is forms.AddMove.
const AddMove = forms.AddMove

// RemoveMove is forms.RemoveMove.
const RemoveMove = forms.RemoveMove

// PresetMove is forms.PresetMove.
const PresetMove = forms.PresetMove

// TextControl is forms.TextControl.
const TextControl = forms.TextControl

// ParagraphControl is forms.ParagraphControl.
const ParagraphControl = forms.ParagraphControl

// NumberControl is forms.NumberControl.
const NumberControl = forms.NumberControl

// SwitchControl is forms.SwitchControl.
const SwitchControl = forms.SwitchControl

// ChoiceControl is forms.ChoiceControl.
const ChoiceControl = forms.ChoiceControl

// LinesControl is forms.LinesControl.
const LinesControl = forms.LinesControl

// GroupControl is forms.GroupControl.
const GroupControl = forms.GroupControl

// RowsControl is forms.RowsControl.
const RowsControl = forms.RowsControl

// LiteralControl is forms.LiteralControl.
const LiteralControl = forms.LiteralControl

// ExpiryRule is settings.ExpiryRule.
const ExpiryRule = settings.ExpiryRule

// Opens is tfmodule.Opens.
const Opens = tfmodule.Opens

// Looks is tfmodule.Looks.
const Looks = tfmodule.Looks

// Names is tfmodule.Names.
const Names = tfmodule.Names

// Resembles is tfmodule.Resembles.
const Resembles = tfmodule.Resembles

// HTTP is healthcheck.HTTP.
const HTTP = healthcheck.HTTP

// TCP is healthcheck.TCP.
const TCP = healthcheck.TCP

// DNS is healthcheck.DNS.
const DNS = healthcheck.DNS

// Sent is forms.Sent.
var Sent = forms.Sent

// CleanEmail is settings.CleanEmail.
var CleanEmail = settings.CleanEmail

// Backend is settings.Backend.
var Backend = settings.Backend

// RemoteState is settings.RemoteState.
var RemoteState = settings.RemoteState

// Survey is sharedroot.Survey.
var Survey = sharedroot.Survey

// IsModule is tfmodule.IsModule.
var IsModule = tfmodule.IsModule

// Glob is tfmodule.Glob.
var Glob = tfmodule.Glob

// ParseSpan is timespan.Parse.
var ParseSpan = timespan.Parse
