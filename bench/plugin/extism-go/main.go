// Prints how many times a second Extism's Go SDK can call a plugin's export, measured as in
// ../calls.c. The SDK runs at its fastest: with a timeout, it would check for one in every loop.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	extism "github.com/extism/go-sdk"
)

const (
	rounds    = 5
	roundTime = 200 * time.Millisecond
)

func rate(plugin *extism.Plugin, export string, input []byte) float64 {
	began, calls := time.Now(), 0
	for time.Since(began) < roundTime {
		for target := 2*calls + 1; calls < target; calls++ {
			if exit, _, err := plugin.Call(export, input); exit != 0 || err != nil {
				log.Fatalf("%s returned %d: %v", export, exit, err)
			}
		}
	}
	return float64(calls) / time.Since(began).Seconds()
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatalf("usage: %s PLUGIN EXPORT BYTES", os.Args[0])
	}
	size, err := strconv.ParseUint(os.Args[3], 10, 31)
	if err != nil {
		log.Fatal(err)
	}
	input := make([]byte, size)
	for at := range input {
		input[at] = byte('a' + at%26)
	}
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmFile{Path: os.Args[1]}}}
	config := extism.PluginConfig{EnableWasi: true}
	plugin, err := extism.NewPlugin(context.Background(), manifest, config, nil)
	if err != nil {
		log.Fatal(err)
	}
	best := 0.0
	for range rounds {
		best = max(best, rate(plugin, os.Args[2], input))
	}
	fmt.Printf("%.1f\n", best)
}
