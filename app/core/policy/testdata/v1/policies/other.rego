package team.other

deny contains "excepted by the empty name in prod" if true

warn_other contains "from another namespace" if true

exception contains [""] if data.sutler.environment.name == "prod"
