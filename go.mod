module github.com/tosvm/tosvm

go 1.26.0

require (
	github.com/klauspost/compress v1.20.5
	github.com/twitchyliquid64/golang-asm v0.15.1
	golang.org/x/sys v0.50.0
	modernc.org/memory v1.13.2
)

require github.com/ebitengine/purego v0.11.3

require pgregory.net/rapid v1.3.0
