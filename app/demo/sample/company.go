package sample

import (
	"embed"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

//go:embed repo
var repo embed.FS

// AddSettings lays the company's teams, capacities and prices over the files of the demo's platform repo.
func AddSettings(files scaffold.Files) error { return files.Add(repo, "repo", ".") }

// Role says what one of the company's engineers works on. It is "" for any other account.
func Role(account string) string { return engineers[account] }

var engineers = map[string]string{
	alphaEngineer:    "An ML engineer in team alpha, which ranks search results.",
	"beta-engineer":  "An ML engineer in team beta, which turns speech into text.",
	"gamma-engineer": "An ML engineer in team gamma, which finds damaged goods in photos.",
}

// The demo accounts that the stories name. A request is always made by the engineer of the resource's team.
const (
	alphaEngineer  = "alpha-engineer"
	firstReviewer  = "reviewer-1"
	secondReviewer = "reviewer-2"
)

// story is all that happens to one resource, in order.
type story struct {
	// resource is ENVIRONMENT/TEAM/KIND/NAME. A bundle's name can take the place of the kind.
	resource string
	steps    []step
}

// company lists the stories in the order in which they begin. What the sign-in page suggests comes first. A journal counts each
// story's steps, so add new steps only at a story's end.
var company = []story{
	{"dev/alpha/bucket/ranker-checkpoints", []step{
		create{
			values: `{"description": "Checkpoints of the ranking model", "lifecycle_days": 90, "versioning": true}`,
			reason: "Training runs are preempted at night. They need somewhere to resume from.",
			ticket: "RANK-198",
		},
		complete{},
		suspendVersioning{bucket: "alpha-dev-ranker-checkpoints"},
		checkDrift{},
	}},
	{"dev/alpha/quota/llm-reranker", []step{
		create{
			values: `{"cpu": "128", "memory": "1Ti", "gpus": 16}`,
			reason: "We want to find out whether a 7B language model reranks the top 50 results better than the current model.",
			ticket: "RANK-251",
		},
		comment{secondReviewer, "That is a quarter of the dev cluster. Do you need all 16 GPUs at the same time?"},
		comment{alphaEngineer, "Only for the full fine-tuning. The first experiments use LoRA, and fit on 8."},
		requestChanges{secondReviewer, "Please start with 8 GPUs. You can borrow the other 8 when the full run has a date."},
	}},
	{"dev/beta/bucket/call-recordings", []step{
		create{
			values: `{"description": "Anonymised support calls for training", "lifecycle_days": 365}`,
			reason: "The speech model needs telephone audio. It was trained on studio recordings only.",
			ticket: "ASR-87",
		},
		complete{},
		update{
			values: `{"lifecycle_days": 90}`,
			reason: "The privacy review allows us to keep call audio for 90 days, not for a year.",
			ticket: "PRIV-42",
		},
		awaitReview{},
	}},
	{"dev/alpha/ml-project/query-rewriter", []step{
		completeBundle{
			values: `{"data": {"description": "Search queries, and the runs of the model that rewrites them"},
				"token": {"value": "hf_only_an_example"}, "www": {"records": ["192.0.2.32"]}}`,
			reason: "A new project: a small language model that corrects and expands search queries.",
			ticket: "RANK-244",
		},
	}},
	{"dev/gamma/bucket/augmented-photos", []step{
		create{
			values: `{"description": "Cropped and rotated copies of the product photos"}`,
			reason: "Augmenting the photos during training leaves the GPUs idle. We want to do it once, beforehand.",
			ticket: "VIS-133",
		},
		awaitReview{},
	}},
	{"dev/beta/bucket/eval-transcripts", []step{
		create{
			values: `{"description": "Hand-checked transcripts for measuring the word error rate", "versioning": true}`,
			reason: "The test set is on one laptop. The nightly evaluation has to be able to read it.",
			ticket: "ASR-121",
		},
		awaitReview{},
	}},
	{"dev/alpha/dns/mlflow", []step{
		create{
			values: `{"records": ["192.0.2.24"]}`,
			reason: "A name for our MLflow server, so that notebooks no longer have its address in them.",
			ticket: "RANK-247",
		},
		awaitReview{},
	}},
	{"dev/alpha/quota/ranker-training", []step{
		create{
			values: `{"cpu": "64", "memory": "512Gi", "gpus": 8}`,
			reason: "The ranking model is retrained every night on the last 30 days of clicks.",
			ticket: "RANK-197",
		},
		complete{},
		update{
			values: `{"gpus": 12}`,
			until:  "14 days",
			reason: "A hyperparameter search before the next release. We can give the 4 GPUs back afterwards.",
			ticket: "RANK-240",
		},
		complete{},
	}},
	{"prod/beta/quota/asr-serving", []step{
		create{
			values: `{"cpu": "32", "memory": "128Gi", "gpus": 4}`,
			reason: "Live transcription for the support centre. It needs four replicas with one GPU each.",
			ticket: "ASR-102",
		},
		complete{},
		update{
			values: `{"cpu": "48", "memory": "192Gi", "gpus": 6}`,
			reason: "Transcripts lag by several seconds at peak hours. In the load test, two more replicas fixed that.",
			ticket: "ASR-126",
		},
		approveOnce{secondReviewer},
	}},
	{"prod/alpha/bucket/ranker-models", []step{
		create{
			values: `{"description": "Released versions of the ranking model", "versioning": true}`,
			reason: "The search service loads its model from here. Earlier versions let us roll a release back.",
			ticket: "RANK-210",
		},
		complete{},
	}},
	{"prod/alpha/dns/ranker", []step{
		create{
			values: `{"records": ["198.51.100.17", "198.51.100.18"], "ttl": 60}`,
			reason: "The search service needs a stable name for the ranking model's two load balancers.",
			ticket: "RANK-211",
		},
		complete{},
	}},
	{"dev/beta/quota/asr-finetuning", []step{
		create{
			values: `{"cpu": "96", "memory": "768Gi", "gpus": 16}`,
			reason: "Fine-tuning the speech model for German, Spanish and Polish.",
			ticket: "ASR-90",
		},
		complete{},
	}},
	{"dev/gamma/quota/detector-training", []step{
		create{
			values: `{"cpu": "48", "memory": "256Gi", "gpus": 6}`,
			reason: "Training the model that finds damaged goods in warehouse photos.",
			ticket: "VIS-104",
		},
		complete{},
	}},
	{"dev/gamma/bucket/product-photos", []step{
		create{
			values: `{"description": "Labelled photos of products and their packaging", "versioning": true}`,
			reason: "One place for the photos and their labels, which the labelling tool and the training jobs both read.",
			ticket: "VIS-101",
		},
		complete{},
	}},
	{"dev/gamma/dns/labelling", []step{
		create{
			values: `{"records": ["192.0.2.41"]}`,
			reason: "The people who label our photos need an address that they can bookmark.",
			ticket: "VIS-109",
		},
		complete{},
	}},
}
