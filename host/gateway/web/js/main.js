// Puts the page together. `state/` talks to the gateway and holds the rules; the other folders draw.

import { mountComposer } from "./chat/composer.js";
import { mountTranscript } from "./chat/transcript.js";
import { mountWelcome } from "./chat/welcome.js";
import { mountDial } from "./controls/dial.js";
import { mountModelPicker } from "./controls/model-picker.js";
import { mountSwitches } from "./controls/switches.js";
import { mountGrid } from "./models/grid.js";
import { mountConnection } from "./shell/connection.js";
import { mountNavigation } from "./shell/navigation.js";
import { mountSessionList } from "./shell/session-list.js";
import { mountViewMenu } from "./shell/view-menu.js";
import { Catalog } from "./state/catalog.js";
import { Gateway } from "./state/gateway.js";
import { Sessions } from "./state/sessions.js";

/** @typedef {{ gateway: Gateway, sessions: Sessions, catalog: Catalog }} App */

const gateway = new Gateway();
const app = { gateway, sessions: new Sessions(gateway), catalog: new Catalog(gateway) };

mountTranscript(app);
mountWelcome(app);
mountComposer(app);
mountDial(app);
mountSwitches(app);
mountModelPicker(app);
mountGrid(app);
mountViewMenu(app);
mountSessionList(app);
mountNavigation(app);
mountConnection(app);
