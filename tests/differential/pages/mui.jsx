import * as Mui from "@mui/material";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const builds = [
  { branch: "main", state: "Passed", minutes: 4 },
  { branch: "fix: login", state: "Failed", minutes: 12 },
  { branch: "maintenance", state: "Queued", minutes: 0 },
];

function Settings() {
  const [name, setName] = useState("");
  const [region, setRegion] = useState("eu");
  return (
    <Mui.Stack component="form" aria-label="Settings" spacing={2} data-testid="settings">
      <Mui.TextField
        label="Project name"
        required
        helperText={`${name.length} of 40 characters`}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <Mui.TextField label="Project id" defaultValue="p-204" disabled variant="filled" />
      <Mui.TextField label="Description" placeholder="What is it for?" multiline minRows={2} />
      <Mui.TextField label="Budget" type="number" defaultValue={-5} error helperText="Must be positive" />
      <Mui.TextField select label="Region" value={region} onChange={(event) => setRegion(event.target.value)}>
        <Mui.MenuItem value="eu">Europe</Mui.MenuItem>
        <Mui.MenuItem value="asia">Asia</Mui.MenuItem>
        <Mui.MenuItem value="polar" disabled>
          Antarctica
        </Mui.MenuItem>
      </Mui.TextField>
      <Mui.Autocomplete
        multiple
        options={["Go", "Java", "JavaScript", "Rust"]}
        defaultValue={["Rust"]}
        renderInput={(input) => <Mui.TextField {...input} label="Languages" placeholder="Add a language" />}
      />
      <Mui.FormControlLabel control={<Mui.Switch />} label="Nightly builds" />
      <Mui.FormControlLabel control={<Mui.Checkbox defaultChecked />} label="Keep logs" />
      <Mui.FormControl>
        <Mui.FormLabel id="visibility">Visibility</Mui.FormLabel>
        <Mui.RadioGroup row aria-labelledby="visibility" defaultValue="private">
          <Mui.FormControlLabel value="private" control={<Mui.Radio />} label="Private" />
          <Mui.FormControlLabel value="public" control={<Mui.Radio />} label="Public" />
        </Mui.RadioGroup>
      </Mui.FormControl>
      <Mui.Slider aria-label="Workers" defaultValue={4} min={1} max={8} marks valueLabelDisplay="auto" />
      <Mui.Rating name="priority" defaultValue={2} max={3} />
      <Mui.ToggleButtonGroup value="list" exclusive aria-label="Layout">
        <Mui.ToggleButton value="list">List</Mui.ToggleButton>
        <Mui.ToggleButton value="grid">Grid</Mui.ToggleButton>
      </Mui.ToggleButtonGroup>
    </Mui.Stack>
  );
}

function Builds() {
  return (
    <Mui.Table aria-label="Builds" size="small">
      <Mui.TableHead>
        <Mui.TableRow>
          <Mui.TableCell padding="checkbox">
            <Mui.Checkbox indeterminate slotProps={{ input: { "aria-label": "Select all" } }} />
          </Mui.TableCell>
          <Mui.TableCell sortDirection="asc">
            <Mui.TableSortLabel active>Branch</Mui.TableSortLabel>
          </Mui.TableCell>
          <Mui.TableCell>State</Mui.TableCell>
          <Mui.TableCell>Minutes</Mui.TableCell>
        </Mui.TableRow>
      </Mui.TableHead>
      <Mui.TableBody>
        {builds.map(({ branch, state, minutes }) => (
          <Mui.TableRow key={branch} data-testid="build">
            <Mui.TableCell padding="checkbox">
              <Mui.Checkbox slotProps={{ input: { "aria-label": `Select ${branch}` } }} />
            </Mui.TableCell>
            <Mui.TableCell component="th" scope="row">
              {branch}
            </Mui.TableCell>
            <Mui.TableCell>
              <Mui.Chip label={state} size="small" />
            </Mui.TableCell>
            <Mui.TableCell>{minutes}</Mui.TableCell>
          </Mui.TableRow>
        ))}
      </Mui.TableBody>
    </Mui.Table>
  );
}

function Archive() {
  const [open, setOpen] = useState(false);
  const [reason, setReason] = useState("");
  return (
    <>
      <Mui.Button onClick={() => setOpen(true)} data-testid="archive">
        Archive
      </Mui.Button>
      <Mui.Alert severity="info">Reason: {reason || "none given"}</Mui.Alert>
      <Mui.Dialog open={open} onClose={() => setOpen(false)}>
        <Mui.DialogTitle>Archive this project?</Mui.DialogTitle>
        <Mui.DialogContent>
          <Mui.DialogContentText>Its builds will stop.</Mui.DialogContentText>
          <Mui.TextField label="Reason" value={reason} onChange={(event) => setReason(event.target.value)} />
        </Mui.DialogContent>
        <Mui.DialogActions>
          <Mui.Button onClick={() => setOpen(false)}>Cancel</Mui.Button>
          <Mui.Button onClick={() => setOpen(false)}>Archive</Mui.Button>
        </Mui.DialogActions>
      </Mui.Dialog>
    </>
  );
}

function App() {
  const [tab, setTab] = useState("Overview");
  useEffect(() => {
    document.body.dataset.ready = "";
  }, []);
  return (
    <>
      <Mui.CssBaseline />
      <Mui.AppBar position="sticky">
        <Mui.Toolbar>
          <Mui.Typography variant="h6" component="h1">
            Projects
          </Mui.Typography>
          <Mui.IconButton aria-label="4 notifications">
            <Mui.Badge badgeContent={4}>!</Mui.Badge>
          </Mui.IconButton>
        </Mui.Toolbar>
      </Mui.AppBar>
      <Mui.Container component="main">
        <Mui.Breadcrumbs aria-label="Breadcrumb">
          <Mui.Link href="/">All projects</Mui.Link>
          <Mui.Typography>Current project</Mui.Typography>
        </Mui.Breadcrumbs>
        <Mui.Tabs value={tab} onChange={(_, value) => setTab(value)} aria-label="Sections">
          <Mui.Tab value="Overview" label="Overview" />
          <Mui.Tab value="Activity" label="Activity" />
          <Mui.Tab value="Billing" label="Billing" disabled />
        </Mui.Tabs>
        <div role="tabpanel" aria-label={tab}>
          {tab} of the project
        </div>
        <Settings />
        <Builds />
        <Mui.Pagination count={3} />
        <Mui.LinearProgress variant="determinate" value={60} aria-label="Quota" />
        <Archive />
      </Mui.Container>
    </>
  );
}

// Ripples leave on a timer, so the two browsers would hold different elements.
const theme = Mui.createTheme({ components: { MuiButtonBase: { defaultProps: { disableRipple: true } } } });

createRoot(document.getElementById("root")).render(
  <Mui.ThemeProvider theme={theme}>
    <App />
  </Mui.ThemeProvider>,
);
