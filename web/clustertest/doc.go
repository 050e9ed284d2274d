// Package clustertest tests and measures a cluster of real processes on a real Redis.
package clustertest
