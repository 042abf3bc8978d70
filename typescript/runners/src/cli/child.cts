// Starts worker processes. It is a file of its own so that the first one can boot while the command line loads.
import childProcess = require("node:child_process");

let spare: childProcess.ChildProcess | undefined;

/** Whatever a runner prints goes to stderr, which leaves stdout to the results. */
function start(): childProcess.ChildProcess {
  return childProcess.fork(`${__dirname}/worker-main.cjs`, [String(process.pid)], { stdio: ["ignore", 2, 2, "ipc"] });
}

export = {
  startEarly(): void {
    spare = start();
  },
  take(): childProcess.ChildProcess {
    const child = spare ?? start();
    spare = undefined;
    return child;
  },
};
