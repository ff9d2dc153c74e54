// Work of several kinds for gate.py, of which `checksum` is about a sixth. The argument is a number of rounds.
const CHECKSUM_PASSES = 1;
const orders = Array.from({ length: 600 }, (_, id) => ({ id, name: `item ${id}`, price: (id * 7919) % 1009 }));
let sink = 1;

function checksum() {
  let sum = sink;
  for (let step = 0; step < CHECKSUM_PASSES * 440000; step++) sum = Math.imul(sum ^ step, 16777619);
  sink = sum;
}

function sort() {
  for (let pass = 0; pass < 4; pass++) sink ^= [...orders].sort((a, b) => a.price - b.price)[0].id;
}

function serialize() {
  for (let pass = 0; pass < 2; pass++) sink ^= JSON.parse(JSON.stringify(orders)).length;
}

function render() {
  for (let pass = 0; pass < 3; pass++)
    sink ^= orders.map((order) => `<li>${order.name.replace(/ /g, '&nbsp;')}</li>`).join('').length;
}

for (let round = Number(process.argv[2]); round > 0; round--) {
  checksum();
  sort();
  serialize();
  render();
}
