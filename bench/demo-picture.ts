// Runs the demo and draws its output for the README.
import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LINE_HEIGHT = 17;
const CHARACTER_WIDTH = 7.9;
const COLOURS: readonly [RegExp, string][] = [
  [/^ok |succeeded$/, '#7ee787'],
  [/dead-lettered($| \()|Error:/, '#ff7b72'],
  [/retrying/, '#e3b341'],
  [/delivery \d/, '#79c0ff'],
];

const root = join(__dirname, '..');
const lines = ['$ npm start', ...execSync('npm start --silent', { cwd: root, encoding: 'utf8' }).trimEnd().split('\n')];
const width = Math.ceil(Math.max(...lines.map(({ length }) => length)) * CHARACTER_WIDTH) + 32;
const texts = lines.map((line, index) => {
  const colour = COLOURS.find(([pattern]) => pattern.test(line))?.[1] ?? '#e6edf3';
  const text = line.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="16" y="${26 + index * LINE_HEIGHT}" fill="${colour}" xml:space="preserve">${text}</text>`;
});

writeFileSync(
  join(root, 'docs/demo.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${26 + lines.length * LINE_HEIGHT}" font-family="monospace" font-size="13">
<title>The output of npm start</title>
<rect width="100%" height="100%" rx="6" fill="#0d1117"/>
${texts.join('\n')}
</svg>
`,
);
