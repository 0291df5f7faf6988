<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
  <context>
    <name>Addenda</name>
    <message>
      <source>Not signed. {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The addendum is signed.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>AddendaBox</name>
    <message>
      <source>Add an addendum</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Addenda</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Addendum by {}, {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New addendum</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sign the addendum</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>AnnotationBar</name>
    <message>
      <source>Annotation tools</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>AnnotationWords</name>
    <message>
      <source>AP view: the heart is magnified</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>CTR {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drag across the chest's widest, inside the ribs.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drag from corner to corner. Esc cancels.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drag from one end to the other. Esc cancels.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drag from the end of one arm to the vertex. Esc cancels.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drag towards what the arrow points at. Esc cancels.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Enter puts the measurement in the report.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>F2 names it, and Enter puts it in the report.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Linked to “{}”</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Locked with its report.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not a frontal view</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not saved</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Now click the end of the second arm.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Now drag from one border of the heart to the other, at their widest.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Temporary: not stored with this study.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The heart is wider than the chest</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Valid only if this view is PA</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} at detector</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Banner</name>
    <message>
      <source>Accession</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Another patient, same name</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Born</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Exam</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>None</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Patient ID</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sex, age</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Study date</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>URGENT</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>BlindDialog</name>
    <message>
      <source>Blind comparison</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Draft 1</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Draft 2</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Judge the findings first, then what is covered, then the wording.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No draft</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No preference</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop here</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This one</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Which draft is nearer to the signed report?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} of {}</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ChangesView</name>
    <message>
      <source>Changes against the draft</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There is no draft to compare with.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Checking</name>
    <message>
      <source>No view can be shown, so drafted sentences cannot be signed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No view of this study can be shown.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Only {} of this study's {} views can be shown.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Checklist</name>
    <message>
      <source>Findings checklist</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Closing</name>
    <message>
      <source>An annotation is not saved. If you quit now, it is lost.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Comparison</name>
    <message>
      <source>Loading images…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The earlier study's report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This study has no images.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Completing</name>
    <message>
      <source>Down chooses</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tab accepts, Esc closes</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{}   (not learned yet)</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ConfirmDialog</name>
    <message>
      <source>Cancel</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Close</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Details</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There are {} warnings, listed first below.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Confirmation</name>
    <message>
      <source>Back (Esc)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm and sign (Enter)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm as preliminary (Enter)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Confirm that you have checked what the model cannot assess: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fix (Enter)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Mark preliminary (Shift+Enter)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sign anyway (Shift+Enter)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} things to check (Up, Down)</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>CornerText</name>
    <message>
      <source>Annotations hidden</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Colour is shown as grey</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>EARLIER {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>FLIPPED</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Inverted</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Lossy compression</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Only frame {} of {} is shown</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rotated {}°</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The file's contrast curve is faulty and is not used</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The file's overlay is not shown</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>W {}  L {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Where the model looked: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Zoom {}%</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} mm</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} mm at detector</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} mo</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} px</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} y</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Curator</name>
    <message>
      <source>Do it anyway</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Read this first</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Curve</name>
    <message>
      <source>{} steps</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>DraftStatus</name>
    <message>
      <source>A draft is ready. Your text was kept.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add it below</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Draft hidden</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drafted by model {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drafting…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No draft. {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The draft is on its way. You can start typing.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model offers no draft</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You read first. The draft is ready.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Drafting</name>
    <message>
      <source>The draft has nothing to add to your text.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>EarlierStudies</name>
    <message>
      <source>Close the earlier study</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>EarlierWords</name>
    <message>
      <source>1 day before</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Addendum by {}, {}: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Current · {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>EARLIER REPORT · {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>EARLIER · {} · {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Findings: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Impression: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Indication: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>no signed report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>signed by {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>the same day</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} days before</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} months before</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} years before</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>EmptyState</name>
    <message>
      <source>Choose one from the worklist, or import more.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drop DICOM files, folders, PNG or JPEG pictures anywhere in this window.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import a folder…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import files…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Importing…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No studies yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No study is open</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open the sample study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Studies appear in the worklist as they arrive.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>EvidenceOverlay</name>
    <message>
      <source>Asking the model where it looked…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No overlay: the model cannot assess {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Select a draft sentence or finding to see where the model looked.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model gave no overlay for these images.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The overlay is coarse, and no sign that a finding is there.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Examples</name>
    <message>
      <source>Amber: missing from the new model's draft. Red: not in the signed report.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Example {} of {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New model's draft</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Next</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No draft</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Old model's draft</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open the study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Previous</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Exchanging</name>
    <message>
      <source>Export templates</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Exported {} groups to {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import templates</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>JSON (*.json)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New groups: {}. Changed: {}. Unchanged: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing was imported. {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Spreadsheet (*.csv)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Templates (*.csv *.tsv *.json *.xlsx *.txt);;All files (*)</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ExcludedDialog</name>
    <message>
      <source>Excluded studies</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>ID</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Include again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No later run learns from these studies or is judged by them. To add one, open it and choose Exclude from fine-tuning in the Study menu.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Patient</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Performed</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Exclusions</name>
    <message>
      <source>E&amp;xclude from fine-tuning</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>FieldKeys</name>
    <message>
      <source>0   leave out</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Enter confirms, a number chooses</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Leave out</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Press a number, or type</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Type the measurement</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{}   (the model's guess)</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>FilterBar</name>
    <message>
      <source>"Read first" hides likelihoods</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All studies</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Any date</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Any signer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Between…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Filter by date and signer</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>From</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In progress</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Last 2 days</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Last 30 days</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Last 7 days</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Likely abnormal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Longest wait</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not signed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Order</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Parked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Preliminary</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search the text of reports too</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed by</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Status</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Study date</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>To</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Today</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Unread</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>GroupCommands</name>
    <message>
      <source>&amp;Edit…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Merge…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;New…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>File</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>File under another anatom&amp;y…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>File under which anatomy?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merge</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merge it into which group?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Re&amp;tire</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rest&amp;ore</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Which wording leads the merged group?</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>GroupDetail</name>
    <message>
      <source>Changed to</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merge, retire, restore or refile them together.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Select a group to see its wordings and how it fares.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Times</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What it was changed to</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} groups</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>GroupList</name>
    <message>
      <source>All</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All anatomy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>By anatomy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Commonest first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Corrected most</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Corrections first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In use</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not yet learned</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Order</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retired or merged</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search wordings, findings and shortcuts</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Which groups</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>GroupModel</name>
    <message>
      <source>Changed or replaced before signing</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Deleted</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edited</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Kept</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retrieved</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Shortcut</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed as it was offered</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed reports that say it, or whose draft did</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed reports whose draft held it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Taken out before signing</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Template</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The wording that leads the group</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Typed in a report, it expands to the wording</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>GroupTable</name>
    <message>
      <source>Groups</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No groups to show</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>HelpSheet</name>
    <message>
      <source>Esc closes this sheet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Find a key or a command</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Keys</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>HistoryDialog</name>
    <message>
      <source>Addendum</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Addendum by {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Asked to describe</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cleared</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Comparison</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drafted by model {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Findings</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>History of the report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Imported as signed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Impression</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Indication</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Marked preliminary by {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No draft</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not assessed by the model, and confirmed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Nothing is on record yet.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Parked by {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Redrafted by model {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed by {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Steps</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Technique</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ticked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Told</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>HistoryTab</name>
    <message>
      <source>Every change to the library is recorded here.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>History</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reverse the selected &amp;change</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reverse this change</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>What the change did</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>When</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Who</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ImageBar</name>
    <message>
      <source>Image tools</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No earlier</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} earlier</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ImageTools</name>
    <message>
      <source>&amp;Compare with an earlier study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Link the annotation to this sentence</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A &amp;newer study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An &amp;older study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Images in &amp;their own window</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Put the &amp;measurement in the report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show &amp;where the model looked</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Importer</name>
    <message>
      <source>Are these {} pictures views of one patient's study?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dismiss</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import a folder</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import files</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import problems</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Left out {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Names were not all read again. {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>One study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Passed over {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Separate studies</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The import met {} problems.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The import stopped. {}</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Inbox</name>
    <message>
      <source>&amp;Accept the suggestion</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Accept (A)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Duplicate</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Every kind</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fewest reports for a new sentence or wording</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Kind</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>More wordings</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New sentence</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No suggestions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No suggestions of this kind</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>One key decides them all, as one change.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Re&amp;ject the suggestion</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reject (R)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sentences that recur in signed reports come here, with duplicate groups and templates that are usually rewritten. A lower threshold may find more.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggestion</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggestions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Usual rewrite</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} suggestions selected</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Keeper</name>
    <message>
      <source>&amp;Activate the model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Export the model…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Import a model…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Roll back</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Activate</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Checking {}…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Draft with model {} from now on?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export model {}?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export the model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import a model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model (*.zip model.json);;All files (*)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model (*.zip)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {} drafts from now on. Text that someone has written stays as it is.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {} is imported, and can be activated.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {} is imported, but gives no draft for the sample chest film.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {} is in {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {} was here already.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model's templates and vocabulary come from local reports, and may hold patients' details. Share the file only as you would share those reports.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This model has not been compared with the one in use.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This model is not recommended. {}</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Keeping</name>
    <message>
      <source>An annotation is not saved. {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An annotation on a study that you have left is not saved. {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Try again</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{}; changed by {}</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>LabelEditor</name>
    <message>
      <source>Label</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label, then Enter</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Legend</name>
    <message>
      <source>A normal sentence, added for a topic that the model left out</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Added normal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Changed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Denies a finding that the model cannot see: check it yourself</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Generated</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not assessed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retrieved from the template library</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Template</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Typed or edited by a radiologist</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Written word by word by the model</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>LibraryTab</name>
    <message>
      <source>Add…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Anatomy…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Lead</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merge…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move to…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Restore</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retire</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Split off</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>MainWindow</name>
    <message>
      <source>Dismiss</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fine-tuning has finished. Its verdict is on the Training page.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>HRGR chest X-ray reporting</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Sign ({})</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Studies whose names were read anew: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The report is not saved. If you quit now, your latest changes are lost.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Menus</name>
    <message>
      <source>&amp;About</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Copy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Edit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;File</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Help</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Images</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Import files…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Keys</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Paste</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Quit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Redo</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Templates</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Undo</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;View</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>About</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Clear the search</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cu&amp;t</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>HRGR {}

Chest X-ray reporting with drafts from HRGR-Agent (Li, Liang, Hu and Xing, NeurIPS 2018).

Drafts can be wrong, and need a radiologist's review. This is not a certified medical device.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import a &amp;folder…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In the report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In the worklist</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move through the studies</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>On the images</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open the &amp;sample study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open the study; from the search box, go to the results</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reset the &amp;dividers</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Se&amp;ttings…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Switch &amp;user…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tr&amp;aining</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Messages</name>
    <message>
      <source>, </source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>another run is training this model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>this checkpoint is damaged; delete it to repeat its stage.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ModelProcess</name>
    <message>
      <source>The model could not be started.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model stopped again each time that it was restarted.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>NormalDialog</name>
    <message>
      <source>Findings</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Impression</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>My normal report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>One key puts this in place of the draft, as your own text.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>OrderDialog</name>
    <message>
      <source>Drafts follow this order</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Leave the order to the &amp;model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move &amp;down</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move &amp;up</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Order of anatomy</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Pages</name>
    <message>
      <source>&amp;Next pane</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Previous pane</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Reading</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Show the worklist</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Templates</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go to the &amp;images</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go to the &amp;worklist</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go to the r&amp;eport</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tr&amp;aining</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>PickDialog</name>
    <message>
      <source>Search</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Presets</name>
    <message>
      <source>Automatic</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>From the file: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Full range</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Lungs</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Mediastinum and lines</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Quitting</name>
    <message>
      <source>Not saved</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Quit anyway</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stay</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ReaderDialog</name>
    <message>
      <source>Earlier readers</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not now</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Start reading</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The reports that you sign will carry this name.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Who is reading?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your name</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ReadingSession</name>
    <message>
      <source>There is no other unread study.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This report was changed in another window.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This study stays open, because its report is not saved.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ReadingView</name>
    <message>
      <source>My normal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggest</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ReportCommands</name>
    <message>
      <source>&amp;Edit my normal report…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;History of the report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Mark preliminary and open the next</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Park and open the next</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Sign and open the next</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add an &amp;addendum</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Back to the text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Before signing: confirm, or go to the problem</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Before signing: sign in spite of the problems</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete the sentence</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Findings check&amp;list</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In a field: choose, or leave it out</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In a field: confirm the model's guess</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In the checklist: find a finding</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In the checklist: tick or clear it</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>List &amp;templates here</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move the sentence earlier</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move the sentence later</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Record &amp;who was told</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show &amp;changes against the draft</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show the &amp;draft, or add it below my text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggest an &amp;impression</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Take a completion, or go to the next field or section</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This sentence, and its alternati&amp;ves</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Use my &amp;normal report</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ReportForm</name>
    <message>
      <source>Comparison</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Findings</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Impression</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Indication</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Technique</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ReportLinks</name>
    <message>
      <source>In the report: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Put the report's cursor in a sentence first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The report says {}, but its annotation now measures {}. Select the annotation and press Enter to correct it.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ReportPanel</name>
    <message>
      <source>Imported as signed on {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>More</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed by {} on {}</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ReportTable</name>
    <message>
      <source>As signed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Taken out of the draft</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Rescue</name>
    <message>
      <source>Go back to a sound model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The active model is damaged, so there are no drafts ({}). Reports are safe.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Room</name>
    <message>
      <source>Images</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>RunPanel</name>
    <message>
      <source>Cancel</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Discard</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Everyone's reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fine-tune</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In the drafts of the active model. Reports: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learn from signed reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No draft has been signed here yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Only those of {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Resume</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Whose reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>You can go on reading meanwhile.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>corrections in 100 words</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>new to the active model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>signed reports to use</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>RunProgress</name>
    <message>
      <source>1 of 4: looking at the images</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>1 of 4: teaching the encoder</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>2 of 4: learning the wording</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>3 of 4: reinforcement learning</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>4 of 4: comparing the models</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>About {} left</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>At least {} left</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Collecting the reports…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Comes after the images</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Comes after the wording</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Keeping the new model…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Loss (lower is better)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Progress</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reward (higher is better)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Starting…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stopping…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} min</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} s</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>SaveStatus</name>
    <message>
      <source>Copy mine, show theirs</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy my text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not saved</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Saved</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Saving…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your text is not saved. {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your text is on the clipboard.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>SentenceMenu</name>
    <message>
      <source>Added normal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Copy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cut</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete sentence</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Generated by the model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move earlier</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move later</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not assessed: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Paste</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save as template…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Template</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your choice of template</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>as drafted</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>edited</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>means the same as “{}”</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>SettingsDialog</name>
    <message>
      <source>&amp;Prepare drafts in the background</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Read first</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Arabic (Windows-1256)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cyrillic (Windows-1251)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drafts and rates the studies that wait, on idle processor time. It runs a second copy of the model while there is work.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fallback &amp;character set</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>For DICOM files that declare no character set, or the wrong one. Names that are already here are read again; reports do not change.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>For everyone in this workspace</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>For you</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Greek (Windows-1253)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Hebrew (Windows-1255)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Hides each draft and its probabilities until you ask for them. The worklist neither shows likelihoods nor sorts by them.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Japanese (Shift JIS)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Korean (EUC-KR)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>None (Western European)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Settings</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Simplified Chinese (GBK, GB18030)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Thai (TIS-620)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Traditional Chinese (Big5)</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Signing</name>
    <message>
      <source>Not signed. {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not signed: the images are still loading.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not signed: this report has only just appeared.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The report is marked preliminary.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The report is parked.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This study stays open, because its report is not saved.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>StatusBar</name>
    <message>
      <source>Already here: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drafts need a radiologist's review. This is not a certified medical device.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import finished.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import stopped.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model not running</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model ready</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model starting…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New images: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New studies: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not images: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Stop import</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model stopped, and is restarting…</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>StudyCommands</name>
    <message>
      <source>&amp;Find a study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Next unread</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Urgent</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Filter and &amp;sort</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show &amp;all studies</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>StudyDelegate</name>
    <message>
      <source>Model {}%</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No ID</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not rated</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>URGENT</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>StudyFlags</name>
    <message>
      <source>A view arrived after this report was begun. Read it too.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A view arrived after this report was signed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A view is missing: {} could not be read.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An image here has the same UID as an image of {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>ID {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This patient ID is also in use for {}. The two were not merged.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This study's UID is also in use for {}. The two were not merged.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Two of this patient's images have one UID. Both were kept.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>an unnamed patient</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>born {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>no ID</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>StudyTable</name>
    <message>
      <source>Worklist</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>StudyViewer</name>
    <message>
      <source>Bring the
images back</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Images</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Loading images…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This study has no images.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>StudyWords</name>
    <message>
      <source>1 view</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Accession {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Born {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Female</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Has a conflict, a missing view or a late view</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>ID {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In progress</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Male</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No images</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Other</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Parked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Preliminary</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Study {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Unnamed patient</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Unread</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} d</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} h</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} min</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} mo</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} views</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} y</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>SuggestionDetail</name>
    <message>
      <source>Accepting merges that into {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Accepting rewords the template.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In {times} of {offered} drafts, this was signed in place of {old}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It looks like a duplicate of {} Accepting merges it into that.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No template says this. Accepting makes it a new group.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggested wordings</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>These say the same as {} Accepting adds them to that group.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Wordings</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>TemplateDialog</name>
    <message>
      <source>&amp;Anatomy</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Shortcut</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Wording</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A word that expands to the wording as you type</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>As the wording suggests</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Edit template</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fields to fill in: [left|right|bilateral] for a choice, [# mm] for a size.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New template</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Save anyway</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The model may choose it for a draft</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>TemplateStore</name>
    <message>
      <source>Unnamed reader</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>TemplateWords</name>
    <message>
      <source>Abdomen</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All of that was in an earlier wording.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>As now worded, {}: kept {}, edited {}, deleted {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Bones</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Denies: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Devices</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>General</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Heart</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Kept, but not offered: reports here are in another language.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Lungs</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Mediastinum</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Merged into {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No signed report had it in its draft.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No signed report says this.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not yet learned: offered as you type and in the checklist. The model can choose it after the next fine-tuning.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Offered as you type; the model does not choose it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Pleura</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retired: no longer offered.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Retrieved {}: kept {}, edited {}, deleted {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Shortcut: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed reports: {}. Double-click one to open it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>States: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suspects: {}</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>TemplatesView</name>
    <message>
      <source>&amp;Find</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Import…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Redo</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Undo</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dismiss</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>E&amp;xport…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>History</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Library</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Next ta&amp;b</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Or&amp;der of anatomy…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reading signed reports… {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Signed reports: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggestions</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Suggestions ({})</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Ticking</name>
    <message>
      <source>Assessed by the model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not assessed: look for these yourself</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Templates that the model has not learned yet</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Tick what you see</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{}: no template describes it. Write it in your own words.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{}: your own sentence says otherwise, and was left: “{}”</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Tile</name>
    <message>
      <source>Frontal</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Lateral</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Missing</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Portable</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Say which view this is</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>This view cannot be shown.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Unknown view</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>view {} of {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} (guessed)</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>ToldRow</name>
    <message>
      <source>Name, and how</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Told</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>When they were told</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Who was told</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>TopBar</name>
    <message>
      <source>Go to the worklist</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reading: {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Switch user</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Training</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Training ({})</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Who is reading?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} urgent</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Trainer</name>
    <message>
      <source>&amp;Cancel the run</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Discard the unfinished run</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>&amp;Fine-tune, or resume</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} The model in use is unchanged.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>TrainingPage</name>
    <message>
      <source>Excluded &amp;studies…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>done</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>failed</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>running</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>TrainingView</name>
    <message>
      <source>Activate</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Dismiss</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Excluded studies…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Export…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Go back to model {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Import…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>In use</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Models</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Origin</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Recommended</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Roll back</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>State</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Verdict</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>When</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>TrainingWords</name>
    <message>
      <source>A better model is waiting to be activated.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A run could not be judged yet. About one patient in four is held out for the verdict, which takes {} reports and has {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A run is hardly worth it yet. Reports signed since the last one: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A run is hardly worth it: the drafts need little correcting.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A run is worth it: {} reports are new. Drafts change only if you activate it.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>A run on {} reports stopped before its end, and can go on from there.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>All signed by {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Better</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Corrections in 100 words, by day</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Corrections in 100 words, by month</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Corrections in 100 words, by week</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Detection changed for: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fine-tuned by {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fine-tuning needs reports of more patients.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Imported by {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It came with the app, and has seen none of your reports.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is in use, activated by {} on {:%Y-%m-%d %H:%M}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It is in use.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>It was trained elsewhere, and has no verdict on your reports.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Learned from {} reports; judged on {} of other patients.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Left out: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Looking for a GPU…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {0}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {0} is better than {1}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {0} is worse than {1}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Model {} stays in use.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New templates: {}. Reworded: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No preference: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Starter</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The new model was preferred in {} of {}: {:.0%} ({:.0%} to {:.0%}). {}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Too few reports to tell whether {0} is better than {1}</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Too few reports: fine-tuning needs {} signed ones with findings and images.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Too few to tell</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Trains on the CPU.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Trains on the GPU.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Worse</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Tuning</name>
    <message>
      <source>The run cannot go on, as its model or its studies have changed.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The training process could not be started.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The training process stopped; it may have run out of memory.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>VerdictPanel</name>
    <message>
      <source>Change</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compare blind…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>New model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No study is left on which the drafts differ and you have not voted.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Old model</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>On held-out patients (95% intervals)</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Scores</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>better</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>none</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>worse</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Viewer</name>
    <message>
      <source>A newer study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Actual pixels, 1:1</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>An older study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Angle</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Arrow</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Between this study and the earlier one</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Box</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Brighter</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cancel drawing, or deselect</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Cardiothoracic ratio</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Compare with an earlier study</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Corner text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Darker</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Delete the annotation</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drag to pan</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Drag to window</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Ellipse</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Enlarge this view</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Fit</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Flip left to right</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Flip top to bottom</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Hide or show annotations</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Images in their own window</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Invert</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Label the annotation</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Length</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Less contrast</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Link to the sentence at the cursor, or unlink</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Look down</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Look left</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Look right</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Look up</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>More contrast</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Next view</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Previous view</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Put the measurement in the report</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Redo an annotation change</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Reset this view</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rotate left</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Rotate right</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Select the next annotation</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Swap frontal and lateral</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Undo an annotation change</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Where the model looked</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Window presets</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Zoom and pan both studies together</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Zoom in</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Zoom out</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>Wording</name>
    <message>
      <source>Fill in the findings' fields first.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>The findings have changed since this impression was made: {}.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>There are no findings to draw an impression from.</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Your findings were kept, so the normal impression was not used.</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>WordingCommands</name>
    <message>
      <source>&amp;Lead with the wording</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a &amp;wording…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Add a wording</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Another way to say the same:</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Mo&amp;ve the wordings to…</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Move to which group?</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Remove the wordin&amp;gs</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>S&amp;plit the wordings off</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>WordingTable</name>
    <message>
      <source>Reports</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Wordings</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>WorklistModel</name>
    <message>
      <source>Urgent</source>
      <translation type="unfinished" />
    </message>
  </context>
  <context>
    <name>WorklistPanel</name>
    <message>
      <source>Mark as urgent</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Name, ID, accession, text</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>No study matches</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Not urgent</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Open</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Search the worklist</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Show all</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>Worklist</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} found</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} to read</source>
      <translation type="unfinished" />
    </message>
    <message>
      <source>{} urgent not shown</source>
      <translation type="unfinished" />
    </message>
  </context>
</TS>
