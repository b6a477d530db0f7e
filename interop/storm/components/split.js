// Emits each word with its place. The first one to get line 100 is killed between two of its words.
const fs = require("node:fs");
const storm = require("storm");

const marker = process.argv[2];

class Split extends storm.BasicBolt {
  process(input, done) {
    const [number, line] = input.values;
    for (const [position, word] of line.split(" ").entries()) {
      this.emit({ tuple: [word, [number, position]], anchorTupleId: input.id }, () => {});
      if (number === 100 && !fs.existsSync(marker)) {
        fs.writeFileSync(marker, "");
        process.kill(process.pid, "SIGKILL");
      }
    }
    done();
  }
}

new Split().run();
