// The types of Python's messages, whose structs document the fields.
// Do not edit: `python -m tests.generate_js_types` generates this file.

/**
 * @typedef {[path: (string | number)[], value: unknown]} Change
 * @typedef {Edit & {number: number, scene: string}} LoggedEdit
 * @typedef {{type: "addClass", number?: number, scene?: string, gesture?: number, live?: boolean}} AddClass
 * @typedef {{type: "addDrawing", target: number, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} AddDrawing
 * @typedef {{type: "add", at: number[], target?: number | string, heldOut?: boolean, number?: number, scene?: string,
 *   gesture?: number, live?: boolean}} AddPoint
 * @typedef {{id: number, slot: number, pixels: number[]}} AddedDrawing
 * @typedef {{headlines: TableColumn, reasons: TableColumn, notes: TableColumn, proportions: TableColumn[],
 *   totals: TableColumn[], heights: TableColumn | null, neighbors: NeighborTable | null}} AnswerTable
 * @typedef {{loops: number[][], pen: Pen, hatch?: Pen | null}} Area
 * @typedef {{name: string, limits: number[], decimals: number}} Axis
 * @typedef {{type: "backward", number?: number, scene?: string, gesture?: number, live?: boolean}} Backward
 * @typedef {{slot: number, share: number, text: string}} Bar
 * @typedef {{key: string, version: string, token: string}} Blob
 * @typedef {{type: "blobStored", key: string, version: string, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} BlobStored
 * @typedef {{type: "Boxes", spans: number[][], top: number, height: number, pen: Pen}} Boxes
 * @typedef {{slot: number, name: string, glyph: string, color: string}} ClassButton
 * @typedef {{slot: number, name: string}} ClassName
 * @typedef {{type: "clear", number?: number, scene?: string, gesture?: number, live?: boolean}} ClearPoints
 * @typedef {{name: string, ends: string[], colors: string[]}} ColorBar
 * @typedef {{type: "compare", id: number, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} CompareNeighbor
 * @typedef {{version: string, joined: number, answered: number, isAsking: boolean, csv: string | null, drawing: string,
 *   points: number, parts: Record<string, string>, invitation: Invitation | null}} Counts
 * @typedef {{padSide: number, mostSpots: number, full: number, strokes: number[][], isFinished: boolean,
 *   centered: boolean, title: string, neighbors: Neighbor[], compared: number, gaps: number[] | null,
 *   pixelsTitle: string, drawings: AddedDrawing[]}} Digits
 * @typedef {{type: "Discs", places: Places, radius: Length, pen: Pen}} Discs
 * @typedef {AddPoint | MovePoint | ErasePoints | EraseNearest | RelabelPoints | ClearPoints | AddClass | MoveQuery
 *   | HoverQuery | TypeQuery | SetStrokes | NextExample | CompareNeighbor | ToggleCentering | AddDrawing
 *   | RelabelDrawing | RemoveDrawing | SetK | SetThreshold | QueryPoint | ToggleHidden | Undo | Redo | EndGesture
 *   | Forward | Backward | ToggleReveal | PickLocation | ToggleVotes | PlaceStudentPoints | ReleaseClass | LoadDraft
 *   | BlobStored | ResendSteps | Redraw} Edit
 * @typedef {{type: "end", number?: number, scene?: string, gesture?: number, live?: boolean}} EndGesture
 * @typedef {{type: "eraseNearest", number?: number, scene?: string, gesture?: number, live?: boolean}} EraseNearest
 * @typedef {{type: "erase", ids: number[], number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} ErasePoints
 * @typedef {{controls: FigureControl[], frames: Record<string, string>, query: number[], grid: number[][],
 *   classes: [number, string][], positiveSlot: number | null, styles: Style[]}} Figure
 * @typedef {{name: string, label: string, values: string[], labels: string[], initial: string}} FigureControl
 * @typedef {{picture: StoredPicture, styles: Style[], legend: [string, Pen][], bestName: string,
 *   description: string}} FigureCurve
 * @typedef {{picture: StoredPicture, models: FigureModel[], curve: FigureCurve | null, gridFrame: GridFrame
 *   | null}} FigureFrame
 * @typedef {{title: string, verdict: FigureVerdict | null, threshold: number | null}} FigureModel
 * @typedef {{headline: string, prediction: string, reason: string, notes: string, proportions: number[],
 *   totals: string[]}} FigureVerdict
 * @typedef {{type: "forward", number?: number, scene?: string, gesture?: number, live?: boolean}} Forward
 * @typedef {{token: string | null, kind: "classes" | "curve" | "surface" | "class table" | "value table" | "words"
 *   | "sentences" | "digits", isRegression: boolean, canEdit: boolean, canTune: boolean, canAddClass: boolean,
 *   canHoldOut: boolean, follow: boolean, hidden: boolean, presenting: boolean, query: number[], target: string,
 *   usualValue: string, classes: ClassName[], positiveSlot: number | null, styles: Style[], models: Model[],
 *   digits: Digits | null, picture: Picture | null, coarseSize: number | null, session: string, acknowledged: number,
 *   version: number, scene: string, isLesson: boolean, hasExhibit: boolean, pick: number[] | null, marks: Mark[],
 *   classKey: string, hasPoll: boolean, drawing: RoundProgress | null, rejoined: string, keep: SnapshotUpdate | null,
 *   stale: boolean, settleMs: number, notice: string, canUndo: boolean, canRedo: boolean}} Frame
 * @typedef {{picture: StoredPicture, tables: (string | null)[]}} GridFrame
 * @typedef {{position: number, stepIds: Record<number, string>}} HistoryIndex
 * @typedef {{type: "hover", at?: number[], number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} HoverQuery
 * @typedef {{type: "Image", png: string}} Image
 * @typedef {{code: string, path: string, address: string, link: string, qr: string, warning: string}} Invitation
 * @typedef {{pixels?: number, radii?: number}} Length
 * @typedef {{type: "Links", route: number[][], pen: Pen}} Links
 * @typedef {{type: "ListedOutline", lines: TableColumn}} ListedOutline
 * @typedef {{type: "loadDraft", token: string, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} LoadDraft
 * @typedef {{radii: number, pen: Pen, widest: number}} Look
 * @typedef {Image | Regions | Path | Links | Markers | Discs | Texts | Boxes} Mark
 * @typedef {{type: "Markers", rows: "neighbors" | "others" | number[], looks: Look[]}} Markers
 * @typedef {{title: string, slideTitle: string, k: number | null, threshold: number | null, points: number,
 *   headline: string, reason: string, notes: string[], prediction: string, bars: Bar[]}} Model
 * @typedef {{type: "move", id: number, at: number[], number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} MovePoint
 * @typedef {{type: "query", at?: number[], number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} MoveQuery
 * @typedef {{pixels: number[], slot: number, distance: string, isAdded: boolean}} Neighbor
 * @typedef {{k: number, rows: TableColumn, ranks: TableColumn, rankMarks: Mark[], outline: ScaledOutline | WedgeOutline
 *   | ListedOutline, outlinePen: Pen}} NeighborTable
 * @typedef {{type: "example", number?: number, scene?: string, gesture?: number, live?: boolean}} NextExample
 * @typedef {{query: number[], neighbors: number[], inside: Mark[], above: Mark[], keys: string[][], bar: ColorBar
 *   | null, overlay?: Mark[], footer?: Mark[]}} Pane
 * @typedef {{type: "Path", lines: number[][], pen: Pen}} Path
 * @typedef {{stroke?: string | null, width?: number, opacity?: number, dash?: number[], fill?: string | null,
 *   fillOpacity?: number}} Pen
 * @typedef {{type: "pick", at: number[], number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} PickLocation
 * @typedef {{axes: Axis[], points: Points, radius: Radius, grid: Mark[], panes: Pane[], scale?: Scale | null,
 *   gridScale?: Scale | null, isBare?: boolean, footerHeight?: number}} Picture
 * @typedef {{type: "gather", roundId: string, pointCount: number, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} PlaceStudentPoints
 * @typedef {{at: (number | "query" | number[])[], away: number[][], gap: Length, needs?: number[]}} Places
 * @typedef {{id: number[], x: number[], y: number[], style: number[], held: number[], value: number[] | null,
 *   names?: string[]}} Points
 * @typedef {{changes: Change[] | null}} Preview
 * @typedef {{type: "queryPoint", id: number, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} QueryPoint
 * @typedef {{pixels: number, least: number, most: number}} Radius
 * @typedef {{round: string, isClosed: boolean, isCounted: boolean, submissions: Submission[], isCorrect: boolean
 *   | null, isBoardFull: boolean, digest: string, sequence: number}} Receipt
 * @typedef {{type: "redo", number?: number, scene?: string, gesture?: number, live?: boolean}} Redo
 * @typedef {{type: "redraw", number?: number, scene?: string, gesture?: number, live?: boolean}} Redraw
 * @typedef {{type: "Regions", side: number, lines: number[][], areas: Area[], boundary: number[], pen: Pen,
 *   hatchGap: number, fade?: string | null}} Regions
 * @typedef {{type: "relabelDrawing", id: number, target: number, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} RelabelDrawing
 * @typedef {{type: "relabel", ids: number[], target?: number | string, number?: number, scene?: string,
 *   gesture?: number, live?: boolean}} RelabelPoints
 * @typedef {{type: "releaseClass", classKey: string, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} ReleaseClass
 * @typedef {{type: "removeDrawing", id: number, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} RemoveDrawing
 * @typedef {{type: "resendSteps", stepIds: string[], number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} ResendSteps
 * @typedef {{id: string, gathered: number}} RoundProgress
 * @typedef {{width: number, least: number, most: number}} Scale
 * @typedef {{type: "ScaledOutline", shape: string, sizes: TableColumn}} ScaledOutline
 * @typedef {{type: "k", k: number, model?: number, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} SetK
 * @typedef {{type: "draw", strokes: number[][], number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} SetStrokes
 * @typedef {{type: "threshold", threshold: number | null, model?: number, number?: number, scene?: string,
 *   gesture?: number, live?: boolean}} SetThreshold
 * @typedef {{version: number, choices: unknown, followed: string, page: string, histories: Record<string,
 *   HistoryIndex>, newSteps: StoredStep[], blobs: Blob[]}} SnapshotUpdate
 * @typedef {{query: number[], neighbors: number[], inside: (Image | Regions | Path | Links | Markers | Discs | Texts
 *   | Boxes | string)[], above: (Image | Regions | Path | Links | Markers | Discs | Texts | Boxes | string)[],
 *   overlay: (Image | Regions | Path | Links | Markers | Discs | Texts | Boxes | string)[], footer: (Image | Regions
 *   | Path | Links | Markers | Discs | Texts | Boxes | string)[], keys: string[][], bar: ColorBar | null}} StoredPane
 * @typedef {{base: string, panes: StoredPane[]}} StoredPicture
 * @typedef {{token: string, table: string | null, id: string, origins: number[]}} StoredStep
 * @typedef {{color: string, corners?: number[][] | null}} Style
 * @typedef {{index: number, order: number, guess: number[], status: "counted" | "pending" | "placed"
 *   | "removed"}} Submission
 * @typedef {{blob: string, length: number, strides: number[], values: unknown[] | null,
 *   listLength: number}} TableColumn
 * @typedef {{type: "Texts", places: Places, words: string[], size: number, weight: number, color: string,
 *   opacity?: number, anchor?: "end" | "middle" | "start", turned?: boolean, room?: number, halo?: number}} Texts
 * @typedef {{type: "center", number?: number, scene?: string, gesture?: number, live?: boolean}} ToggleCentering
 * @typedef {{type: "hide", number?: number, scene?: string, gesture?: number, live?: boolean}} ToggleHidden
 * @typedef {{type: "reveal", number?: number, scene?: string, gesture?: number, live?: boolean}} ToggleReveal
 * @typedef {{type: "votes", number?: number, scene?: string, gesture?: number, live?: boolean}} ToggleVotes
 * @typedef {{type: "typeQuery", axis: number, text: string, number?: number, scene?: string, gesture?: number,
 *   live?: boolean}} TypeQuery
 * @typedef {{type: "undo", number?: number, scene?: string, gesture?: number, live?: boolean}} Undo
 * @typedef {{version: string, round: string, isOpen: boolean, title: string, text: string, question: string,
 *   options: string[], solution: string, reveal: string, link: string, kind: "choice" | "none" | "number" | "points"
 *   | "spot", unit: string, figure: string, description: string, axes: Axis[], plot: number[], classes: ClassButton[],
 *   maxPoints: number}} View
 * @typedef {{type: "WedgeOutline", origin: number[], semiAxes: number[], angleUnit: number, angles: TableColumn,
 *   halfAngles: TableColumn}} WedgeOutline
 */

export {};
