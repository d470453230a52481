// Puts Extism's Go SDK behind the host protocol of docs/conform.md. It only translates: whatever
// the SDK cannot express or does not enforce is left for the suite to find.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"slices"
	"strings"

	extism "github.com/extism/go-sdk"
)

type request struct {
	Op, Wasm, Export, Input string
	Fs, Fetch, Deny         []string
}

type object = map[string]any

// The SDK's paths are writable unless they start with "ro:".
func allowedPaths(rules []string) (map[string]string, error) {
	paths := map[string]string{}
	for _, rule := range rules {
		mount, writable := strings.CutPrefix(rule, "rw:")
		colon := strings.LastIndex(mount, ":")
		if colon < 0 {
			return nil, fmt.Errorf("%q is not a file rule", rule)
		}
		host := mount[:colon]
		if !writable {
			host = "ro:" + host
		}
		paths[host] = mount[colon+1:]
	}
	return paths, nil
}

// The SDK matches host names only, so a rule's scheme and port are lost here.
func allowedHosts(rules []string) ([]string, error) {
	hosts := []string{}
	for _, rule := range rules {
		if !strings.Contains(rule, "://") {
			rule = "//" + rule
		}
		parsed, err := url.Parse(rule)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, parsed.Hostname())
	}
	return hosts, nil
}

func create(asked request) (plugin *extism.Plugin, err error) {
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmFile{Path: asked.Wasm}}}
	if !slices.Contains(asked.Deny, "fs") {
		if manifest.AllowedPaths, err = allowedPaths(asked.Fs); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(asked.Deny, "fetch") {
		if manifest.AllowedHosts, err = allowedHosts(asked.Fetch); err != nil {
			return nil, err
		}
	}
	if slices.Contains(asked.Deny, "vars") {
		// Zero turns variables off; a negative limit is the SDK's default.
		manifest.Memory = &extism.ManifestMemory{MaxVarBytes: 0, MaxHttpResponseBytes: -1}
	}
	return extism.NewPlugin(context.Background(), manifest, extism.PluginConfig{EnableWasi: true}, nil)
}

// Reads the plugin, not the request. The SDK keeps no counters.
func describe(plugin *extism.Plugin) object {
	preopens := []object{}
	for path, guest := range plugin.AllowedPaths {
		host, readOnly := strings.CutPrefix(path, "ro:")
		preopens = append(preopens, object{"host": host, "guest": guest, "writable": !readOnly})
	}
	return object{"preopens": preopens, "outbound": plugin.AllowedHosts, "counters": object{}}
}

type host struct{ plugin *extism.Plugin }

func (h *host) answer(asked request) (fields object, err error) {
	switch {
	case asked.Op == "create":
		h.plugin, err = create(asked)
		return object{}, err
	case h.plugin == nil:
		return nil, errors.New("no sandbox has been created")
	case asked.Op == "describe":
		return describe(h.plugin), nil
	case asked.Op == "call":
		exit, output, err := h.plugin.Call(asked.Export, []byte(asked.Input))
		if err == nil && exit != 0 {
			err = fmt.Errorf("%s returned %d", asked.Export, exit)
		}
		return object{"output": string(output)}, err
	case asked.Op == "dispose":
		return object{}, h.plugin.Close(context.Background())
	}
	return nil, fmt.Errorf("unknown op %q", asked.Op)
}

func main() {
	var sdk host
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var asked request
		if err := requests.Decode(&asked); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		fields, err := sdk.answer(asked)
		if err != nil {
			fields = object{"error": err.Error()}
		}
		fields["ok"] = err == nil
		if err := answers.Encode(fields); err != nil {
			log.Fatal(err)
		}
	}
}
