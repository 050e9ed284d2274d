// Package browser tests the pages as people use them, in a real Chromium.
package browser
