//go:build !race

package servertest

const raceFlag, cgo = "-race=false", "CGO_ENABLED=0"
