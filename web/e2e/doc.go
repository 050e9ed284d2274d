// Package e2e tests and measures the real binary, through its API and its commands.
package e2e
