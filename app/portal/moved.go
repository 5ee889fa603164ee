package portal

import (
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/app/portal/appliers"
	"github.com/sutler-portal/sutler/app/portal/dashboard"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/manualmrs"
	"github.com/sutler-portal/sutler/app/portal/notices"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/ownership"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

type Search = listing.Search
type Paging = listing.Paging
type ValueRow = valuediff.Row
type Offer = offers.Offer
type KindOffer = offers.KindOffer
type Place = offers.Place
type Facets = offers.Facets
type Lifetimes = identity.Lifetimes
type Browser = identity.Browser
type Departure = identity.Redirect
type Return = identity.Callback
type Arrival = identity.SignedIn
type TokenWish = identity.TokenForm
type ListedToken = identity.ListedToken
type Profile = identity.Profile
type Notices = notices.Notices
type Desk = appliers.Reports
type Trial = manualmrs.ManualMR
type Wish = requests.Submission
type Preview = requests.Preview
type Decision = requests.Decision
type Abilities = requests.Abilities
type Detail = requests.Detail
type Reading = requests.PageOptions
type RequestPage = requests.RequestPage
type Baseline = requests.Baseline
type Comparison = requests.Comparison
type Log = requests.Log
type Listing = requests.Query
type Page = requests.List
type Tray = requests.Tray
type InboxQuery = requests.InboxQuery
type Inbox = requests.Inbox
type MergeRequest = requests.MergeRequest
type Resource = resources.Resource
type ResourceDetail = resources.ResourceDetail
type Sync = resources.Sync
type Health = resources.Health
type Status = resources.Status
type Attention = resources.Attention
type Rollout = resources.Rollout
type History = resources.History
type Past = resources.HistoryItem
type Ledger = resources.Ledger
type Spending = resources.Spending
type EnvironmentCost = resources.EnvironmentCost
type Home = dashboard.Home
type TeamSummary = dashboard.TeamSummary
type Team = dashboard.Team
type Entry = ownership.Entry
type Unclaimed = ownership.Unclaimed
type UnclaimedList = ownership.UnclaimedList
type Download = admin.Download
type AuditPage = admin.AuditPage
type FreezeWish = admin.FreezeForm
type Operations = admin.Operations
type Overview = admin.Overview
type Day = admin.Period
type States = admin.States
type Restoring = admin.RestoreForm
type TargetStatus = admin.TargetStatus

const MaxSearch = listing.MaxSearch
const PageSize = listing.PageSize
const LinkLife = identity.LinkLife
const AttemptLife = identity.AttemptLife
const RootPrefix = identity.RootPrefix
const NoticeDays = notices.KeptDays
const MaxUnread = notices.MaxUnread
const MaxLeaseDays = requests.MaxLeaseDays
const MaxRollout = requests.MaxRollout
const LastLook = requests.LastLook
const ApprovedPlan = requests.ApprovedPlan
const FirstPlan = requests.FirstPlan
const Open = requests.AnyOpenPhase
const Yours = requests.TrayYours
const Others = requests.TrayOthers
const Stuck = requests.TrayStuck
const InboxLimit = requests.InboxLimit
const Synced = resources.Synced
const OutOfSync = resources.OutOfSync
const Drifted = resources.Drifted
const SyncUnknown = resources.SyncUnknown
const Healthy = resources.Healthy
const Unhealthy = resources.Unhealthy
const HealthUnknown = resources.HealthUnknown
const MaxFreezeDays = admin.MaxFreezeDays
const TrafficDays = admin.TrafficDays

var OverviewSpans = admin.OverviewSpans

type Paged[T any] = listing.Paged[T]
