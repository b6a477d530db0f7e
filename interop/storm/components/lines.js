// Emits each line of a file with its number, and replays those that fail.
const fs = require("node:fs");
const storm = require("storm");

const lines = fs.readFileSync(process.argv[2], "utf8").trimEnd().split("\n");
const waiting = [...lines.keys()];
let acked = 0;

class Lines extends storm.Spout {
  activate(done) {
    done();
  }

  deactivate(done) {
    done();
  }

  nextTuple(done) {
    const number = waiting.shift();
    if (number === undefined) {
      done();
    } else {
      this.emit({ tuple: [number, lines[number]], id: number }, done);
    }
  }

  ack(_number, done) {
    acked += 1;
    if (acked === lines.length) {
      this.emit({ stream: "acked", tuple: [acked] }, done);
    } else {
      done();
    }
  }

  fail(number, done) {
    waiting.push(number);
    done();
  }
}

new Lines().run();
