// Checks a served log with Go's own verifiers, which share no code with the portal.
//
//	check URL KEY FILE...
//
// Each FILE is an earlier checkpoint, or a .tlog-proof. It prints what it has proved.
package main

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type site string

func (s site) get(path string) []byte {
	reply := must(http.Get(string(s) + "/" + path))
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", path, reply.Status)
	}
	return must(io.ReadAll(reply.Body))
}

// Go's paths name the tiles' height, which C2SP fixes at 8, and call the entries "data".
func (s site) tile(tile tlog.Tile) []byte {
	return s.get(strings.NewReplacer("tile/8/data", "tile/entries", "tile/8", "tile").Replace(tile.Path()))
}

func (s site) Height() int                     { return 8 }
func (s site) SaveTiles([]tlog.Tile, [][]byte) {}
func (s site) ReadTiles(tiles []tlog.Tile) (data [][]byte, err error) {
	for _, tile := range tiles {
		data = append(data, s.tile(tile))
	}
	return data, nil
}

func (s site) entry(index, size int64) []byte {
	width := size - index/256*256
	if width > 256 {
		width = 256
	}
	rest := s.tile(tlog.Tile{H: 8, L: -1, N: index / 256, W: int(width)})
	var entries [][]byte
	for len(rest) > 0 {
		end := 2 + int(binary.BigEndian.Uint16(rest))
		entries, rest = append(entries, rest[2:end]), rest[end:]
	}
	if int64(len(entries)) != width {
		log.Fatalf("a bundle of width %d holds %d entries", width, len(entries))
	}
	return entries[index%256]
}

func open(signed []byte, key note.Verifier) tlog.Tree {
	lines := strings.Split(must(note.Open(signed, note.VerifierList(key))).Text, "\n")
	if lines[0] != key.Name() {
		log.Fatalf("the origin is %q", lines[0])
	}
	return tlog.Tree{N: must(strconv.ParseInt(lines[1], 10, 64)), Hash: must(tlog.ParseHash(lines[2]))}
}

func checkOffline(file []byte, key note.Verifier) {
	head, signed, _ := bytes.Cut(file, []byte("\n\n"))
	lines := strings.Split(string(head), "\n")
	leaf := must(base64.StdEncoding.DecodeString(strings.TrimPrefix(lines[1], "extra ")))
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[2], "index "), 10, 64))
	var proof tlog.RecordProof
	for _, line := range lines[3:] {
		proof = append(proof, must(tlog.ParseHash(line)))
	}
	tree := open(signed, key)
	check(tlog.CheckRecord(proof, tree.N, tree.Hash, index, tlog.RecordHash(leaf)))
	fmt.Println("offline", index, "in", tree.N)
}

func main() {
	served, key := site(os.Args[1]), must(note.NewVerifier(os.Args[2]))
	now := open(served.get("checkpoint"), key)
	for _, name := range os.Args[3:] {
		file := must(os.ReadFile(name))
		if bytes.HasPrefix(file, []byte("c2sp.org/tlog-proof@v1\n")) {
			checkOffline(file, key)
			continue
		}
		then := open(file, key)
		growth := must(tlog.ProveTree(now.N, then.N, tlog.TileHashReader(now, served)))
		check(tlog.CheckTree(growth, now.N, now.Hash, then.N, then.Hash))
		for _, index := range []int64{0, then.N / 2, then.N - 1} {
			proof := must(tlog.ProveRecord(then.N, index, tlog.TileHashReader(then, served)))
			leaf := tlog.RecordHash(served.entry(index, then.N))
			check(tlog.CheckRecord(proof, then.N, then.Hash, index, leaf))
		}
		fmt.Println(then.N, "extends to", now.N)
	}
}
