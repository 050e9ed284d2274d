//go:build race

package servertest

// Under the race detector the server is built with it too, which takes cgo.
const raceFlag, cgo = "-race=true", "CGO_ENABLED=1"
