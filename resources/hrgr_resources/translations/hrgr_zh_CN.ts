<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
  <context>
    <name>Addenda</name>
    <message>
      <source>Another reader has begun an addendum, and has not signed it.</source>
      <translation>另一位医师已开始书写补充报告，但尚未签发。</translation>
    </message>
    <message>
      <source>Not signed. {}</source>
      <translation>未签发。{}</translation>
    </message>
    <message>
      <source>The addendum is signed.</source>
      <translation>补充报告已签发。</translation>
    </message>
    <message>
      <source>{} Once it is back, look for the addendum before you sign again.</source>
      <translation>{} 连接恢复后，请先查看补充报告是否已存在，再重新签发。</translation>
    </message>
  </context>
  <context>
    <name>AddendaBox</name>
    <message>
      <source>Add an addendum</source>
      <translation>添加补充报告</translation>
    </message>
    <message>
      <source>Addenda</source>
      <translation>补充报告</translation>
    </message>
    <message>
      <source>Addendum by {}, {}</source>
      <translation>补充报告（{}，{}）</translation>
    </message>
    <message>
      <source>New addendum</source>
      <translation>新的补充报告</translation>
    </message>
    <message>
      <source>Sign the addendum</source>
      <translation>签发补充报告</translation>
    </message>
  </context>
  <context>
    <name>AnnotationBar</name>
    <message>
      <source>Annotation tools</source>
      <translation>标注工具</translation>
    </message>
    <message>
      <source>IMAGE KEYS</source>
      <translation>图像按键</translation>
    </message>
    <message>
      <source>Letters are commands. Esc returns to the report.</source>
      <translation>字母键现为图像命令。按 Esc 返回报告。</translation>
    </message>
  </context>
  <context>
    <name>AnnotationWords</name>
    <message>
      <source>AP view: the heart is magnified</source>
      <translation>前后位：心影有放大</translation>
    </message>
    <message>
      <source>CTR {}</source>
      <translation>心胸比 {}</translation>
    </message>
    <message>
      <source>Drag across the chest's widest, inside the ribs.</source>
      <translation>在胸廓最宽处，从一侧肋骨内缘拖到另一侧。</translation>
    </message>
    <message>
      <source>Drag from corner to corner. Esc cancels.</source>
      <translation>沿对角线拖动。按 Esc 取消。</translation>
    </message>
    <message>
      <source>Drag from one end to the other. Esc cancels.</source>
      <translation>从一端拖到另一端。按 Esc 取消。</translation>
    </message>
    <message>
      <source>Drag from the end of one arm to the vertex. Esc cancels.</source>
      <translation>从一条边的端点拖到顶点。按 Esc 取消。</translation>
    </message>
    <message>
      <source>Drag towards what the arrow points at. Esc cancels.</source>
      <translation>朝箭头所指的位置拖动。按 Esc 取消。</translation>
    </message>
    <message>
      <source>Enter puts the measurement in the report.</source>
      <translation>按回车键将测量值写入报告。</translation>
    </message>
    <message>
      <source>F2 names it, and Enter puts it in the report.</source>
      <translation>按 F2 命名，按回车键写入报告。</translation>
    </message>
    <message>
      <source>F2 names it.</source>
      <translation>按 F2 命名。</translation>
    </message>
    <message>
      <source>Linked to “{}”</source>
      <translation>已关联到“{}”</translation>
    </message>
    <message>
      <source>Locked with its report.</source>
      <translation>已随报告锁定。</translation>
    </message>
    <message>
      <source>Model: CTR {}</source>
      <translation>模型：心胸比 {}</translation>
    </message>
    <message>
      <source>Model: {}</source>
      <translation>模型：{}</translation>
    </message>
    <message>
      <source>Model: {}?</source>
      <translation>模型：{}？</translation>
    </message>
    <message>
      <source>Not a frontal view</source>
      <translation>非正位片</translation>
    </message>
    <message>
      <source>Not saved</source>
      <translation>未保存</translation>
    </message>
    <message>
      <source>Now click the end of the second arm.</source>
      <translation>再单击第二条边的终点。</translation>
    </message>
    <message>
      <source>Now drag from one border of the heart to the other, at their widest.</source>
      <translation>再在心影最宽处，从一侧心缘拖到另一侧心缘。</translation>
    </message>
    <message>
      <source>Temporary: not stored with this study.</source>
      <translation>临时标注，不随本检查保存。</translation>
    </message>
    <message>
      <source>The heart is wider than the chest</source>
      <translation>心影宽于胸廓</translation>
    </message>
    <message>
      <source>Valid only if this view is PA</source>
      <translation>仅适用于后前位</translation>
    </message>
    <message>
      <source>{} at detector</source>
      <translation>{}（探测器平面）</translation>
    </message>
    <message>
      <source>{} makes the model's region your annotation.</source>
      <translation>按 {} 将模型标出的区域转为您的标注。</translation>
    </message>
    <message>
      <source>{} takes the model's calipers; or drag an end to correct them.</source>
      <translation>按 {} 采用模型的测量线，或拖动端点加以修正。</translation>
    </message>
  </context>
  <context>
    <name>BackupDesk</name>
    <message>
      <source>&amp;Backups…</source>
      <translation>备份(&amp;B)…</translation>
    </message>
    <message>
      <source>Backups…</source>
      <translation>备份…</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>The backup failed. {}</source>
      <translation>备份失败。{}</translation>
    </message>
    <message>
      <source>The backup has finished.</source>
      <translation>备份已完成。</translation>
    </message>
  </context>
  <context>
    <name>BackupDialog</name>
    <message>
      <source>Back up &amp;now</source>
      <translation>立即备份(&amp;N)</translation>
    </message>
    <message>
      <source>Backing up. You can close this dialog and go on reading.</source>
      <translation>正在备份。可以关闭此对话框，继续阅片。</translation>
    </message>
    <message>
      <source>Backups</source>
      <translation>备份</translation>
    </message>
    <message>
      <source>Choose a folder for the complete copy</source>
      <translation>选择存放完整副本的文件夹</translation>
    </message>
    <message>
      <source>Last backup: {}</source>
      <translation>上次备份：{}</translation>
    </message>
    <message>
      <source>Make a complete &amp;copy…</source>
      <translation>制作完整副本(&amp;C)…</translation>
    </message>
    <message>
      <source>The backup failed. {}</source>
      <translation>备份失败。{}</translation>
    </message>
    <message>
      <source>The backup is made and verified.</source>
      <translation>备份已完成并通过校验。</translation>
    </message>
    <message>
      <source>The complete copy is in {}.</source>
      <translation>完整副本已存入 {}。</translation>
    </message>
    <message>
      <source>There is no backup yet.</source>
      <translation>尚无备份。</translation>
    </message>
    <message>
      <source>To go back to a backup, close HRGR and run `hrgr restore`.</source>
      <translation>要恢复到某个备份，请关闭 HRGR 后运行 `hrgr restore`。</translation>
    </message>
    <message>
      <source>While you work, reports and templates are backed up to {}. That is no help if this disk fails, so keep a complete copy, with the images and models, on another one. It holds patient data, and is not encrypted.</source>
      <translation>工作期间，报告和模板会自动备份到 {}。本磁盘一旦损坏，这些备份也会丢失，因此请在另一块磁盘上保存一份含图像和模型的完整副本。副本含有患者数据，且未加密。</translation>
    </message>
  </context>
  <context>
    <name>Banner</name>
    <message>
      <source>Accession</source>
      <translation>检查号</translation>
    </message>
    <message>
      <source>Another patient, same name</source>
      <translation>另有同名患者</translation>
    </message>
    <message>
      <source>Born</source>
      <translation>出生日期</translation>
    </message>
    <message>
      <source>Exam</source>
      <translation>检查项目</translation>
    </message>
    <message>
      <source>None</source>
      <translation>无</translation>
    </message>
    <message>
      <source>Patient ID</source>
      <translation>患者号</translation>
    </message>
    <message>
      <source>Sex, age</source>
      <translation>性别、年龄</translation>
    </message>
    <message>
      <source>Study date</source>
      <translation>检查时间</translation>
    </message>
    <message>
      <source>URGENT</source>
      <translation>加急</translation>
    </message>
  </context>
  <context>
    <name>BlindDialog</name>
    <message>
      <source>Blind comparison</source>
      <translation>盲法对比</translation>
    </message>
    <message>
      <source>Draft 1</source>
      <translation>草稿 1</translation>
    </message>
    <message>
      <source>Draft 2</source>
      <translation>草稿 2</translation>
    </message>
    <message>
      <source>Judge the findings first, then what is covered, then the wording.</source>
      <translation>请先看征象是否正确，再看内容是否完整，最后看措辞。</translation>
    </message>
    <message>
      <source>No draft</source>
      <translation>无草稿</translation>
    </message>
    <message>
      <source>No preference</source>
      <translation>难分优劣</translation>
    </message>
    <message>
      <source>Signed</source>
      <translation>已签发</translation>
    </message>
    <message>
      <source>Stop here</source>
      <translation>结束对比</translation>
    </message>
    <message>
      <source>This one</source>
      <translation>选这份</translation>
    </message>
    <message>
      <source>Which draft is nearer to the signed report?</source>
      <translation>哪份草稿更接近已签发的报告？</translation>
    </message>
    <message>
      <source>{} of {}</source>
      <translation>{} / {}</translation>
    </message>
  </context>
  <context>
    <name>ChangesView</name>
    <message>
      <source>Changes against the draft</source>
      <translation>相对草稿的修改痕迹</translation>
    </message>
    <message>
      <source>There is no draft to compare with.</source>
      <translation>没有可供对比的草稿。</translation>
    </message>
  </context>
  <context>
    <name>Checking</name>
    <message>
      <source>No view can be shown, so drafted sentences cannot be signed.</source>
      <translation>没有可显示的图像，不能签发草稿中的句子。</translation>
    </message>
    <message>
      <source>No view of this study can be shown.</source>
      <translation>本检查没有可显示的图像。</translation>
    </message>
    <message>
      <source>Only {} of this study's {} views can be shown.</source>
      <translation>本检查共 {1} 幅图像，仅 {0} 幅可以显示。</translation>
    </message>
    <message>
      <source>The study of {} has been moved to another patient, or removed.</source>
      <translation>{} 的检查已改归另一名患者，或已被移除。</translation>
    </message>
    <message>
      <source>{}? This question is not answered.</source>
      <translation>{}？此问题尚未回答。</translation>
    </message>
  </context>
  <context>
    <name>Checklist</name>
    <message>
      <source>Findings checklist</source>
      <translation>征象清单</translation>
    </message>
  </context>
  <context>
    <name>ChoiceDialog</name>
    <message>
      <source>&amp;Export…</source>
      <translation>导出(&amp;E)…</translation>
    </message>
    <message>
      <source>&amp;Print…</source>
      <translation>打印(&amp;P)…</translation>
    </message>
    <message>
      <source>Annotations, as a DICOM presentation state</source>
      <translation>标注（DICOM 显示状态）</translation>
    </message>
    <message>
      <source>DICOM structured report</source>
      <translation>DICOM 结构化报告（SR）</translation>
    </message>
    <message>
      <source>Export the report</source>
      <translation>导出报告</translation>
    </message>
    <message>
      <source>FHIR R4 diagnostic report</source>
      <translation>FHIR R4 诊断报告</translation>
    </message>
    <message>
      <source>Format</source>
      <translation>格式</translation>
    </message>
    <message>
      <source>Frontal</source>
      <translation>正位</translation>
    </message>
    <message>
      <source>HL7 v2.5.1 result message</source>
      <translation>HL7 v2.5.1 结果消息</translation>
    </message>
    <message>
      <source>I have &amp;checked who the patient is</source>
      <translation>我已核对患者身份(&amp;C)</translation>
    </message>
    <message>
      <source>Key images</source>
      <translation>关键图像</translation>
    </message>
    <message>
      <source>Lateral</source>
      <translation>侧位</translation>
    </message>
    <message>
      <source>PDF</source>
      <translation>PDF</translation>
    </message>
    <message>
      <source>PDF inside a DICOM file</source>
      <translation>DICOM 封装的 PDF</translation>
    </message>
    <message>
      <source>Plain text</source>
      <translation>纯文本</translation>
    </message>
    <message>
      <source>Print</source>
      <translation>打印</translation>
    </message>
    <message>
      <source>This report is not signed, and will be marked so.</source>
      <translation>此报告尚未签发，导出时会注明。</translation>
    </message>
    <message>
      <source>View unknown</source>
      <translation>体位不明</translation>
    </message>
    <message>
      <source>{}. {}, with annotations</source>
      <translation>{}. {}（含标注）</translation>
    </message>
  </context>
  <context>
    <name>Closing</name>
    <message>
      <source>An annotation is not saved. If you quit now, it is lost.</source>
      <translation>有标注尚未保存，现在退出将会丢失。</translation>
    </message>
  </context>
  <context>
    <name>Comparison</name>
    <message>
      <source>Loading images…</source>
      <translation>正在加载图像…</translation>
    </message>
    <message>
      <source>The earlier study's report</source>
      <translation>历史检查的报告</translation>
    </message>
    <message>
      <source>This study has no images.</source>
      <translation>本检查没有图像。</translation>
    </message>
  </context>
  <context>
    <name>Completing</name>
    <message>
      <source>Down chooses</source>
      <translation>按 ↓ 选择</translation>
    </message>
    <message>
      <source>Tab accepts, Esc closes</source>
      <translation>Tab 采用，Esc 关闭</translation>
    </message>
    <message>
      <source>{}   (not learned yet)</source>
      <translation>{}   （尚未学习）</translation>
    </message>
  </context>
  <context>
    <name>ConfirmDialog</name>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Changes of meaning</source>
      <translation>含义的改变</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Details</source>
      <translation>详细信息</translation>
    </message>
    <message>
      <source>There are {} warnings, listed first below.</source>
      <translation>共有 {} 条警告，列在下方最前面。</translation>
    </message>
  </context>
  <context>
    <name>Confirmation</name>
    <message>
      <source>Acknowledge (Shift+Enter)</source>
      <translation>已知悉（Shift+回车）</translation>
    </message>
    <message>
      <source>Back (Esc)</source>
      <translation>返回（Esc）</translation>
    </message>
    <message>
      <source>Fix (Enter)</source>
      <translation>修改（回车）</translation>
    </message>
    <message>
      <source>Mark preliminary (Shift+Enter)</source>
      <translation>提交初步报告（Shift+回车）</translation>
    </message>
    <message>
      <source>Sign anyway (Shift+Enter)</source>
      <translation>仍然签发（Shift+回车）</translation>
    </message>
    <message>
      <source>{} of {} still to check (Up, Down)</source>
      <translation>尚有 {} 项待核对，共 {} 项（上、下键）</translation>
    </message>
  </context>
  <context>
    <name>ConnectionsDialog</name>
    <message>
      <source>&amp;Edit…</source>
      <translation>编辑(&amp;E)…</translation>
    </message>
    <message>
      <source>&amp;Remove</source>
      <translation>移除(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Set up…</source>
      <translation>设置(&amp;S)…</translation>
    </message>
    <message>
      <source>&amp;Test</source>
      <translation>测试(&amp;T)</translation>
    </message>
    <message>
      <source>Add a &amp;PACS…</source>
      <translation>添加 PACS(&amp;P)…</translation>
    </message>
    <message>
      <source>Add a R&amp;IS…</source>
      <translation>添加 RIS(&amp;I)…</translation>
    </message>
    <message>
      <source>Address</source>
      <translation>地址</translation>
    </message>
    <message>
      <source>Calling…</source>
      <translation>正在连接…</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Connections</source>
      <translation>连接设置</translation>
    </message>
    <message>
      <source>For everyone in this workspace</source>
      <translation>本工作区的所有用户</translation>
    </message>
    <message>
      <source>Kind</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>名称</translation>
    </message>
    <message>
      <source>Not sent</source>
      <translation>不发送</translation>
    </message>
    <message>
      <source>Receiving as {} at {}, port {}, from {}.</source>
      <translation>正以 {} 在 {} 的端口 {} 上接收，发送方：{}。</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Remove {} for every station of this workspace?</source>
      <translation>要为本工作区的所有工作站移除 {} 吗？</translation>
    </message>
    <message>
      <source>Reports go as</source>
      <translation>报告发送格式</translation>
    </message>
    <message>
      <source>The receiver is off.</source>
      <translation>接收服务已关闭。</translation>
    </message>
    <message>
      <source>This station</source>
      <translation>本工作站</translation>
    </message>
    <message>
      <source>annotations</source>
      <translation>标注</translation>
    </message>
  </context>
  <context>
    <name>CornerText</name>
    <message>
      <source>Annotations hidden</source>
      <translation>标注已隐藏</translation>
    </message>
    <message>
      <source>Colour is shown as grey</source>
      <translation>彩色图像以灰度显示</translation>
    </message>
    <message>
      <source>EARLIER {}</source>
      <translation>历史检查 {}</translation>
    </message>
    <message>
      <source>F</source>
      <translation>女</translation>
    </message>
    <message>
      <source>FLIPPED</source>
      <translation>已镜像翻转</translation>
    </message>
    <message>
      <source>File's window unusable</source>
      <translation>文件的窗不可用，已改用自动窗</translation>
    </message>
    <message>
      <source>Inverted</source>
      <translation>已反色</translation>
    </message>
    <message>
      <source>Lossy compression</source>
      <translation>有损压缩</translation>
    </message>
    <message>
      <source>M</source>
      <translation>男</translation>
    </message>
    <message>
      <source>Mirrored by header</source>
      <translation>已按文件头翻转</translation>
    </message>
    <message>
      <source>O</source>
      <translation>其他</translation>
    </message>
    <message>
      <source>Only frame {} of {} is shown</source>
      <translation>仅显示第 {} 帧，共 {} 帧</translation>
    </message>
    <message>
      <source>Raw image: not for reading</source>
      <translation>原始图像，不用于阅片</translation>
    </message>
    <message>
      <source>Rotated {}°</source>
      <translation>已旋转 {}°</translation>
    </message>
    <message>
      <source>The file's contrast curve is faulty and is not used</source>
      <translation>文件自带的灰度曲线有误，未采用</translation>
    </message>
    <message>
      <source>The file's overlay is not shown</source>
      <translation>未显示文件中的叠加层</translation>
    </message>
    <message>
      <source>The model's map: {}</source>
      <translation>模型热图：{}</translation>
    </message>
    <message>
      <source>Turned by header</source>
      <translation>已按文件头转正</translation>
    </message>
    <message>
      <source>Turned by model</source>
      <translation>已由模型转正</translation>
    </message>
    <message>
      <source>W {}  L {}</source>
      <translation>窗宽 {}  窗位 {}</translation>
    </message>
    <message>
      <source>Zoom {}%</source>
      <translation>缩放 {}%</translation>
    </message>
    <message>
      <source>{} mm</source>
      <translation>{} mm</translation>
    </message>
    <message>
      <source>{} mm at detector</source>
      <translation>{} mm（探测器平面）</translation>
    </message>
    <message>
      <source>{} mo</source>
      <translation>{} 个月</translation>
    </message>
    <message>
      <source>{} px</source>
      <translation>{} 像素</translation>
    </message>
    <message>
      <source>{} y</source>
      <translation>{} 岁</translation>
    </message>
  </context>
  <context>
    <name>CorrectionCommands</name>
    <message>
      <source>&amp;Move to another patient…</source>
      <translation>改归其他患者(&amp;M)…</translation>
    </message>
    <message>
      <source>&amp;Remove the study…</source>
      <translation>移除检查(&amp;R)…</translation>
    </message>
    <message>
      <source>Audit &amp;trail…</source>
      <translation>审计记录(&amp;T)…</translation>
    </message>
    <message>
      <source>Remove&amp;d studies…</source>
      <translation>已移除的检查(&amp;D)…</translation>
    </message>
  </context>
  <context>
    <name>Corrector</name>
    <message>
      <source>&amp;Bring it back</source>
      <translation>恢复检查(&amp;B)</translation>
    </message>
    <message>
      <source>&amp;Remove the study</source>
      <translation>移除检查(&amp;R)</translation>
    </message>
    <message>
      <source>Bring this study back?</source>
      <translation>要恢复此检查吗？</translation>
    </message>
    <message>
      <source>Remove this study?</source>
      <translation>要移除此检查吗？</translation>
    </message>
    <message>
      <source>The open report must be saved first.</source>
      <translation>须先保存当前打开的报告。</translation>
    </message>
    <message>
      <source>The study is back in the worklist.</source>
      <translation>检查已回到检查列表。</translation>
    </message>
    <message>
      <source>The study was moved.</source>
      <translation>检查已改归所选患者。</translation>
    </message>
    <message>
      <source>The study was removed.</source>
      <translation>检查已移除。</translation>
    </message>
  </context>
  <context>
    <name>Curator</name>
    <message>
      <source>Do it anyway</source>
      <translation>仍然执行</translation>
    </message>
    <message>
      <source>Read this first</source>
      <translation>请先阅读</translation>
    </message>
  </context>
  <context>
    <name>Curve</name>
    <message>
      <source>{} steps</source>
      <translation>{} 步</translation>
    </message>
  </context>
  <context>
    <name>DepartmentDesk</name>
    <message>
      <source>&amp;Connections…</source>
      <translation>连接设置(&amp;C)…</translation>
    </message>
    <message>
      <source>&amp;Outbox…</source>
      <translation>发送队列(&amp;O)…</translation>
    </message>
    <message>
      <source>&amp;Search the PACS…</source>
      <translation>查询 PACS(&amp;S)…</translation>
    </message>
    <message>
      <source>A signed report could not be delivered. Waiting in the outbox: {}.</source>
      <translation>有已签发报告未能送达，发送队列中有 {} 份在等待。</translation>
    </message>
    <message>
      <source>Connections</source>
      <translation>连接设置</translation>
    </message>
    <message>
      <source>Fetch &amp;priors</source>
      <translation>调取历史检查(&amp;P)</translation>
    </message>
    <message>
      <source>Network problems</source>
      <translation>网络问题</translation>
    </message>
    <message>
      <source>Open the outbox</source>
      <translation>打开发送队列</translation>
    </message>
    <message>
      <source>Problems with studies from the network: {}.</source>
      <translation>从网络接收检查时遇到 {} 个问题。</translation>
    </message>
    <message>
      <source>Send this &amp;report</source>
      <translation>发送本报告(&amp;R)</translation>
    </message>
    <message>
      <source>The report is in the outbox.</source>
      <translation>报告已加入发送队列。</translation>
    </message>
    <message>
      <source>This report has been sent, or is on its way.</source>
      <translation>此报告已发送或正在发送。</translation>
    </message>
  </context>
  <context>
    <name>DepartmentSigns</name>
    <message>
      <source>Not receiving</source>
      <translation>接收服务未运行</translation>
    </message>
    <message>
      <source>Not sent: {}</source>
      <translation>未送达 {} 份</translation>
    </message>
    <message>
      <source>Outbox empty</source>
      <translation>发送队列为空</translation>
    </message>
    <message>
      <source>Receiving</source>
      <translation>接收服务运行中</translation>
    </message>
    <message>
      <source>Stop retrieving</source>
      <translation>停止调取</translation>
    </message>
    <message>
      <source>To send: {}</source>
      <translation>待发送 {} 份</translation>
    </message>
    <message>
      <source>{} at {}, port {}</source>
      <translation>{}（{}，端口 {}）</translation>
    </message>
  </context>
  <context>
    <name>DraftStatus</name>
    <message>
      <source>A draft is ready. Your text was kept.</source>
      <translation>草稿已就绪，您输入的文字已保留。</translation>
    </message>
    <message>
      <source>Add it below</source>
      <translation>追加到下方</translation>
    </message>
    <message>
      <source>Draft hidden</source>
      <translation>草稿已隐藏</translation>
    </message>
    <message>
      <source>Drafted by model {}</source>
      <translation>草稿由模型 {} 生成</translation>
    </message>
    <message>
      <source>Drafting…</source>
      <translation>正在生成草稿…</translation>
    </message>
    <message>
      <source>No draft. {}</source>
      <translation>没有草稿。{}</translation>
    </message>
    <message>
      <source>Show it</source>
      <translation>显示草稿</translation>
    </message>
    <message>
      <source>The draft is on its way. You can start typing.</source>
      <translation>草稿生成中，您可以先开始书写。</translation>
    </message>
    <message>
      <source>The model offers no draft</source>
      <translation>模型未提供草稿</translation>
    </message>
    <message>
      <source>Try again</source>
      <translation>重试</translation>
    </message>
    <message>
      <source>You read first. The draft is ready.</source>
      <translation>请先独立阅片，草稿已就绪。</translation>
    </message>
  </context>
  <context>
    <name>Drafting</name>
    <message>
      <source>The draft has nothing to add to your text.</source>
      <translation>草稿中没有可补充的内容。</translation>
    </message>
  </context>
  <context>
    <name>EarlierStudies</name>
    <message>
      <source>Close the earlier study</source>
      <translation>关闭历史检查</translation>
    </message>
  </context>
  <context>
    <name>EarlierWords</name>
    <message>
      <source>1 day before</source>
      <translation>1 天前</translation>
    </message>
    <message>
      <source>Addendum by {}, {}: {}</source>
      <translation>补充报告（{}，{}）：{}</translation>
    </message>
    <message>
      <source>Current · {}</source>
      <translation>本次检查 · {}</translation>
    </message>
    <message>
      <source>EARLIER REPORT · {}</source>
      <translation>历史报告 · {}</translation>
    </message>
    <message>
      <source>EARLIER · {} · {}</source>
      <translation>历史检查 · {} · {}</translation>
    </message>
    <message>
      <source>Findings: {}</source>
      <translation>影像所见：{}</translation>
    </message>
    <message>
      <source>Impression: {}</source>
      <translation>诊断意见：{}</translation>
    </message>
    <message>
      <source>Indication: {}</source>
      <translation>临床信息：{}</translation>
    </message>
    <message>
      <source>OUTSIDE REPORT · {}</source>
      <translation>外来报告 · {}</translation>
    </message>
    <message>
      <source>OUTSIDE REPORT, NOT FINAL · {}</source>
      <translation>外来报告（非最终报告） · {}</translation>
    </message>
    <message>
      <source>OUTSIDE REPORT, NOT VERIFIED · {}</source>
      <translation>外来报告（未审核） · {}</translation>
    </message>
    <message>
      <source>OUTSIDE REPORT, SINCE AMENDED · {}</source>
      <translation>外来报告（此后已修订） · {}</translation>
    </message>
    <message>
      <source>dated {}</source>
      <translation>报告日期：{}</translation>
    </message>
    <message>
      <source>no signed report</source>
      <translation>无已签发报告</translation>
    </message>
    <message>
      <source>report from outside</source>
      <translation>外来报告</translation>
    </message>
    <message>
      <source>report from outside, not final</source>
      <translation>外来报告（非最终报告）</translation>
    </message>
    <message>
      <source>signed by {}</source>
      <translation>签发医师：{}</translation>
    </message>
    <message>
      <source>signed under another identity</source>
      <translation>签发时为另一患者身份</translation>
    </message>
    <message>
      <source>the same day</source>
      <translation>同一天</translation>
    </message>
    <message>
      <source>verified by {}</source>
      <translation>审核医师：{}</translation>
    </message>
    <message>
      <source>written by {}</source>
      <translation>报告医师：{}</translation>
    </message>
    <message>
      <source>{} days before</source>
      <translation>{} 天前</translation>
    </message>
    <message>
      <source>{} months before</source>
      <translation>{} 个月前</translation>
    </message>
    <message>
      <source>{} years before</source>
      <translation>{} 年前</translation>
    </message>
  </context>
  <context>
    <name>EmptyState</name>
    <message>
      <source>Choose one from the worklist, or import more.</source>
      <translation>请从检查列表中选择，或导入新的检查。</translation>
    </message>
    <message>
      <source>Drop DICOM files, folders, PNG or JPEG pictures anywhere in this window.</source>
      <translation>可将 DICOM 文件、文件夹或 PNG、JPEG 图片拖放到本窗口的任意位置。</translation>
    </message>
    <message>
      <source>Import a folder…</source>
      <translation>导入文件夹…</translation>
    </message>
    <message>
      <source>Import files…</source>
      <translation>导入文件…</translation>
    </message>
    <message>
      <source>Importing…</source>
      <translation>正在导入…</translation>
    </message>
    <message>
      <source>No studies yet</source>
      <translation>暂无检查</translation>
    </message>
    <message>
      <source>No study is open</source>
      <translation>未打开检查</translation>
    </message>
    <message>
      <source>Open the sample study</source>
      <translation>打开示例检查</translation>
    </message>
    <message>
      <source>Studies appear in the worklist as they arrive.</source>
      <translation>导入的检查会陆续显示在检查列表中。</translation>
    </message>
  </context>
  <context>
    <name>EvidenceOverlay</name>
    <message>
      <source>Asking the model for its map…</source>
      <translation>正在获取模型热图…</translation>
    </message>
    <message>
      <source>No map: the model cannot assess {}.</source>
      <translation>无热图：模型无法评估{}。</translation>
    </message>
    <message>
      <source>Point at a sentence or a finding to see the model's map of it.</source>
      <translation>将鼠标或光标移到句子或征象上，即可查看模型热图。</translation>
    </message>
    <message>
      <source>The map is coarse, and no proof that a finding is there.</source>
      <translation>热图较粗略，不能证明该征象存在。</translation>
    </message>
    <message>
      <source>The model gave no map for these images.</source>
      <translation>模型未给出这些图像的热图。</translation>
    </message>
  </context>
  <context>
    <name>Examples</name>
    <message>
      <source>Amber: missing from the new model's draft. Red: not in the signed report.</source>
      <translation>黄色：新模型草稿遗漏的内容。红色：已签发报告中没有的内容。</translation>
    </message>
    <message>
      <source>Example {} of {}</source>
      <translation>第 {} 例，共 {} 例</translation>
    </message>
    <message>
      <source>New model's draft</source>
      <translation>新模型的草稿</translation>
    </message>
    <message>
      <source>Next</source>
      <translation>下一例</translation>
    </message>
    <message>
      <source>No draft</source>
      <translation>无草稿</translation>
    </message>
    <message>
      <source>Old model's draft</source>
      <translation>原模型的草稿</translation>
    </message>
    <message>
      <source>Open the study</source>
      <translation>打开检查</translation>
    </message>
    <message>
      <source>Previous</source>
      <translation>上一例</translation>
    </message>
    <message>
      <source>Signed</source>
      <translation>已签发</translation>
    </message>
  </context>
  <context>
    <name>Exchanging</name>
    <message>
      <source>Export templates</source>
      <translation>导出模板</translation>
    </message>
    <message>
      <source>Exported {} groups to {}</source>
      <translation>已将 {} 个模板组导出到 {}</translation>
    </message>
    <message>
      <source>I have read these changes of &amp;meaning, and want them</source>
      <translation>我已阅读这些含义上的改变，并确认采用(&amp;M)</translation>
    </message>
    <message>
      <source>Import</source>
      <translation>导入</translation>
    </message>
    <message>
      <source>Import templates</source>
      <translation>导入模板</translation>
    </message>
    <message>
      <source>JSON (*.json)</source>
      <translation>JSON (*.json)</translation>
    </message>
    <message>
      <source>New groups: {}. Changed: {}. Unchanged: {}.</source>
      <translation>新增模板组 {} 个，修改 {} 个，未变 {} 个。</translation>
    </message>
    <message>
      <source>Nothing was imported. {}</source>
      <translation>未导入任何内容。{}</translation>
    </message>
    <message>
      <source>Spreadsheet (*.csv)</source>
      <translation>电子表格 (*.csv)</translation>
    </message>
    <message>
      <source>Templates (*.csv *.tsv *.json *.xlsx *.txt);;All files (*)</source>
      <translation>模板 (*.csv *.tsv *.json *.xlsx *.txt);;所有文件 (*)</translation>
    </message>
  </context>
  <context>
    <name>ExcludedDialog</name>
    <message>
      <source>Excluded studies</source>
      <translation>已排除的检查</translation>
    </message>
    <message>
      <source>ID</source>
      <translation>患者号</translation>
    </message>
    <message>
      <source>Include again</source>
      <translation>重新纳入</translation>
    </message>
    <message>
      <source>No later run learns from these studies or is judged by them. To add one, open it and choose Exclude from fine-tuning in the Study menu.</source>
      <translation>今后的微调不会用这些检查来学习或评估。如需添加，请打开该检查，在“检查”菜单中选择“不用于微调”。</translation>
    </message>
    <message>
      <source>Patient</source>
      <translation>患者</translation>
    </message>
    <message>
      <source>Performed</source>
      <translation>检查时间</translation>
    </message>
  </context>
  <context>
    <name>Exclusions</name>
    <message>
      <source>E&amp;xclude from fine-tuning</source>
      <translation>不用于微调(&amp;X)</translation>
    </message>
  </context>
  <context>
    <name>Exporter</name>
    <message>
      <source>&amp;Copy the report as text</source>
      <translation>复制报告文本(&amp;C)</translation>
    </message>
    <message>
      <source>&amp;Export the report…</source>
      <translation>导出报告(&amp;E)…</translation>
    </message>
    <message>
      <source>&amp;Heading of printed reports…</source>
      <translation>报告单抬头(&amp;H)…</translation>
    </message>
    <message>
      <source>&amp;Print the report…</source>
      <translation>打印报告(&amp;P)…</translation>
    </message>
    <message>
      <source>Export for &amp;research…</source>
      <translation>导出科研数据(&amp;R)…</translation>
    </message>
    <message>
      <source>Masked &amp;words…</source>
      <translation>被遮盖的词语(&amp;W)…</translation>
    </message>
  </context>
  <context>
    <name>FieldKeys</name>
    <message>
      <source>0   leave out</source>
      <translation>0   略去</translation>
    </message>
    <message>
      <source>Enter confirms, a number chooses</source>
      <translation>按回车键确认，按数字键选择</translation>
    </message>
    <message>
      <source>Leave out</source>
      <translation>略去</translation>
    </message>
    <message>
      <source>Press a number, or type</source>
      <translation>按数字键选择，或直接输入</translation>
    </message>
    <message>
      <source>Type the measurement</source>
      <translation>请输入测量值</translation>
    </message>
    <message>
      <source>Type what goes here</source>
      <translation>请输入此处的内容</translation>
    </message>
    <message>
      <source>{}   (read off the image)</source>
      <translation>{}   （据图像判断）</translation>
    </message>
    <message>
      <source>{}   (the model's guess)</source>
      <translation>{}   （模型推测）</translation>
    </message>
  </context>
  <context>
    <name>FilterBar</name>
    <message>
      <source>"Read first" hides the findings</source>
      <translation>“先独立阅片”已开启，不显示模型所见</translation>
    </message>
    <message>
      <source>All studies</source>
      <translation>全部检查</translation>
    </message>
    <message>
      <source>Any date</source>
      <translation>不限日期</translation>
    </message>
    <message>
      <source>Any signer</source>
      <translation>全部医师</translation>
    </message>
    <message>
      <source>Between…</source>
      <translation>指定日期…</translation>
    </message>
    <message>
      <source>Filter by date and signer</source>
      <translation>按日期和签发医师筛选</translation>
    </message>
    <message>
      <source>From</source>
      <translation>开始日期</translation>
    </message>
    <message>
      <source>Gravest first</source>
      <translation>危重优先</translation>
    </message>
    <message>
      <source>In progress</source>
      <translation>书写中</translation>
    </message>
    <message>
      <source>Last 2 days</source>
      <translation>近 2 天</translation>
    </message>
    <message>
      <source>Last 30 days</source>
      <translation>近 30 天</translation>
    </message>
    <message>
      <source>Last 7 days</source>
      <translation>近 7 天</translation>
    </message>
    <message>
      <source>Longest wait</source>
      <translation>等待最久</translation>
    </message>
    <message>
      <source>Not signed</source>
      <translation>未签发</translation>
    </message>
    <message>
      <source>Order</source>
      <translation>排序</translation>
    </message>
    <message>
      <source>Parked</source>
      <translation>已暂存</translation>
    </message>
    <message>
      <source>Preliminary</source>
      <translation>初步报告</translation>
    </message>
    <message>
      <source>Search the text of reports too</source>
      <translation>同时搜索报告内容</translation>
    </message>
    <message>
      <source>Signed</source>
      <translation>已签发</translation>
    </message>
    <message>
      <source>Signed by</source>
      <translation>签发医师</translation>
    </message>
    <message>
      <source>Status</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>Study date</source>
      <translation>检查时间</translation>
    </message>
    <message>
      <source>To</source>
      <translation>结束日期</translation>
    </message>
    <message>
      <source>Today</source>
      <translation>今天</translation>
    </message>
    <message>
      <source>Unread</source>
      <translation>待写</translation>
    </message>
  </context>
  <context>
    <name>FindingsInFocus</name>
    <message>
      <source>Not the model's reading: it cannot assess {}. Check this yourself.</source>
      <translation>此句并非模型的判断：模型无法评估{}，请自行核对。</translation>
    </message>
  </context>
  <context>
    <name>FontNotice</name>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>For Chinese, install Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu), then start again.</source>
      <translation>如需显示中文，请安装 Noto Sans CJK 字体（Debian 和 Ubuntu 上为 fonts-noto-cjk），然后重新启动本软件。</translation>
    </message>
    <message>
      <source>Some characters of this study show as boxes, because no installed font has them. The text itself is intact.</source>
      <translation>已安装的字体缺少本检查中的部分字符，因此显示为方框。文字本身完好无损。</translation>
    </message>
    <message>
      <source>The window is in English, because no Chinese font is installed.</source>
      <translation>未安装中文字体，界面暂以英文显示。</translation>
    </message>
  </context>
  <context>
    <name>GroupCommands</name>
    <message>
      <source>&amp;Edit…</source>
      <translation>编辑(&amp;E)…</translation>
    </message>
    <message>
      <source>&amp;Merge…</source>
      <translation>合并(&amp;M)…</translation>
    </message>
    <message>
      <source>&amp;New…</source>
      <translation>新建(&amp;N)…</translation>
    </message>
    <message>
      <source>File</source>
      <translation>归入</translation>
    </message>
    <message>
      <source>File under another anatom&amp;y…</source>
      <translation>归入其他部位(&amp;Y)…</translation>
    </message>
    <message>
      <source>File under which anatomy?</source>
      <translation>归入哪个部位？</translation>
    </message>
    <message>
      <source>Merge</source>
      <translation>合并</translation>
    </message>
    <message>
      <source>Merge it into which group?</source>
      <translation>合并到哪个模板组？</translation>
    </message>
    <message>
      <source>Re&amp;tire</source>
      <translation>停用(&amp;T)</translation>
    </message>
    <message>
      <source>Rest&amp;ore</source>
      <translation>恢复(&amp;O)</translation>
    </message>
    <message>
      <source>Which wording leads the merged group?</source>
      <translation>合并后以哪条作为首选表述？</translation>
    </message>
  </context>
  <context>
    <name>GroupDetail</name>
    <message>
      <source>Changed to</source>
      <translation>被改为</translation>
    </message>
    <message>
      <source>Merge, retire, restore or refile them together.</source>
      <translation>可一并合并、停用、恢复或更改部位。</translation>
    </message>
    <message>
      <source>Select a group to see its wordings and how it fares.</source>
      <translation>选择一个模板组，查看其表述和使用情况。</translation>
    </message>
    <message>
      <source>Times</source>
      <translation>次数</translation>
    </message>
    <message>
      <source>What it was changed to</source>
      <translation>被改成的内容</translation>
    </message>
    <message>
      <source>{} groups</source>
      <translation>{} 个模板组</translation>
    </message>
  </context>
  <context>
    <name>GroupList</name>
    <message>
      <source>All</source>
      <translation>全部</translation>
    </message>
    <message>
      <source>All anatomy</source>
      <translation>全部部位</translation>
    </message>
    <message>
      <source>By anatomy</source>
      <translation>按部位</translation>
    </message>
    <message>
      <source>Commonest first</source>
      <translation>常用的在前</translation>
    </message>
    <message>
      <source>Corrected most</source>
      <translation>修改最多</translation>
    </message>
    <message>
      <source>Corrections first</source>
      <translation>修改多的在前</translation>
    </message>
    <message>
      <source>In use</source>
      <translation>使用中</translation>
    </message>
    <message>
      <source>Not yet learned</source>
      <translation>尚未学习</translation>
    </message>
    <message>
      <source>Order</source>
      <translation>排序</translation>
    </message>
    <message>
      <source>Retired or merged</source>
      <translation>已停用或已合并</translation>
    </message>
    <message>
      <source>Search wordings, findings and shortcuts</source>
      <translation>搜索表述、征象和快捷码</translation>
    </message>
    <message>
      <source>Which groups</source>
      <translation>显示范围</translation>
    </message>
  </context>
  <context>
    <name>GroupModel</name>
    <message>
      <source>Changed or replaced before signing</source>
      <translation>签发前被修改或替换</translation>
    </message>
    <message>
      <source>Deleted</source>
      <translation>删除</translation>
    </message>
    <message>
      <source>Edited</source>
      <translation>修改</translation>
    </message>
    <message>
      <source>Kept</source>
      <translation>保留</translation>
    </message>
    <message>
      <source>Reports</source>
      <translation>报告数</translation>
    </message>
    <message>
      <source>Retrieved</source>
      <translation>调用</translation>
    </message>
    <message>
      <source>Shortcut</source>
      <translation>快捷码</translation>
    </message>
    <message>
      <source>Signed as it was offered</source>
      <translation>未经修改即签发</translation>
    </message>
    <message>
      <source>Signed reports that say it, or whose draft did</source>
      <translation>正文或草稿中含有此句的已签发报告</translation>
    </message>
    <message>
      <source>Signed reports whose draft held it</source>
      <translation>草稿中含有此句的已签发报告</translation>
    </message>
    <message>
      <source>Taken out before signing</source>
      <translation>签发前被删除</translation>
    </message>
    <message>
      <source>Template</source>
      <translation>模板</translation>
    </message>
    <message>
      <source>The wording that leads the group</source>
      <translation>该组的首选表述</translation>
    </message>
    <message>
      <source>Typed in a report, it expands to the wording</source>
      <translation>在报告中输入后自动展开为该表述</translation>
    </message>
  </context>
  <context>
    <name>GroupTable</name>
    <message>
      <source>Groups</source>
      <translation>模板组</translation>
    </message>
    <message>
      <source>No groups to show</source>
      <translation>没有可显示的模板组</translation>
    </message>
  </context>
  <context>
    <name>HelpSheet</name>
    <message>
      <source>Esc closes this sheet</source>
      <translation>按 Esc 关闭</translation>
    </message>
    <message>
      <source>Find a key or a command</source>
      <translation>搜索快捷键或命令</translation>
    </message>
    <message>
      <source>Keys</source>
      <translation>快捷键</translation>
    </message>
  </context>
  <context>
    <name>HistoryDialog</name>
    <message>
      <source>Addendum</source>
      <translation>补充报告</translation>
    </message>
    <message>
      <source>Addendum by {}</source>
      <translation>{} 添加补充报告</translation>
    </message>
    <message>
      <source>Asked to describe</source>
      <translation>要求描述的征象</translation>
    </message>
    <message>
      <source>Cleared</source>
      <translation>已取消勾选</translation>
    </message>
    <message>
      <source>Comparison</source>
      <translation>对比检查</translation>
    </message>
    <message>
      <source>Drafted by model {}</source>
      <translation>草稿由模型 {} 生成</translation>
    </message>
    <message>
      <source>Findings</source>
      <translation>影像所见</translation>
    </message>
    <message>
      <source>History of the report</source>
      <translation>报告历史记录</translation>
    </message>
    <message>
      <source>Imported as signed</source>
      <translation>作为已签发报告导入</translation>
    </message>
    <message>
      <source>Impression</source>
      <translation>诊断意见</translation>
    </message>
    <message>
      <source>Indication</source>
      <translation>临床信息</translation>
    </message>
    <message>
      <source>Marked preliminary by {}</source>
      <translation>{} 提交初步报告</translation>
    </message>
    <message>
      <source>No draft</source>
      <translation>无草稿</translation>
    </message>
    <message>
      <source>Not assessed by the model, and confirmed</source>
      <translation>模型未评估、经医师确认</translation>
    </message>
    <message>
      <source>Nothing is on record yet.</source>
      <translation>暂无记录。</translation>
    </message>
    <message>
      <source>Parked by {}</source>
      <translation>{} 暂存</translation>
    </message>
    <message>
      <source>Problem</source>
      <translation>问题</translation>
    </message>
    <message>
      <source>Problem acknowledged by {}</source>
      <translation>{} 已知悉问题</translation>
    </message>
    <message>
      <source>Redrafted by model {}</source>
      <translation>模型 {} 重新生成草稿</translation>
    </message>
    <message>
      <source>Signed by {}</source>
      <translation>{} 签发</translation>
    </message>
    <message>
      <source>Steps</source>
      <translation>操作记录</translation>
    </message>
    <message>
      <source>Technique</source>
      <translation>检查方法</translation>
    </message>
    <message>
      <source>Text</source>
      <translation>报告内容</translation>
    </message>
    <message>
      <source>Text as it was when {} moved the study</source>
      <translation>{} 将检查改归其他患者时的文字</translation>
    </message>
    <message>
      <source>Text of {}, when someone else went on</source>
      <translation>{} 被他人接管时的文字</translation>
    </message>
    <message>
      <source>Ticked</source>
      <translation>已勾选</translation>
    </message>
    <message>
      <source>Told</source>
      <translation>已通知</translation>
    </message>
    <message>
      <source>{}:
{}</source>
      <translation>{}：
{}</translation>
    </message>
  </context>
  <context>
    <name>HistoryTab</name>
    <message>
      <source>Every change to the library is recorded here.</source>
      <translation>模板库的每次更改都记录在此。</translation>
    </message>
    <message>
      <source>History</source>
      <translation>历史记录</translation>
    </message>
    <message>
      <source>Reverse the selected &amp;change</source>
      <translation>撤销所选更改(&amp;C)</translation>
    </message>
    <message>
      <source>Reverse this change</source>
      <translation>撤销此更改</translation>
    </message>
    <message>
      <source>What</source>
      <translation>操作</translation>
    </message>
    <message>
      <source>What the change did</source>
      <translation>此次更改的内容</translation>
    </message>
    <message>
      <source>When</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Who</source>
      <translation>操作人</translation>
    </message>
  </context>
  <context>
    <name>HolderNotice</name>
    <message>
      <source>Take over</source>
      <translation>接管</translation>
    </message>
    <message>
      <source>{who} has had this study open since {time}. You can read it only.</source>
      <translation>{who} 自 {time} 起已打开本检查，您只能查看。</translation>
    </message>
  </context>
  <context>
    <name>ImageBar</name>
    <message>
      <source>Image tools</source>
      <translation>图像工具</translation>
    </message>
    <message>
      <source>No earlier</source>
      <translation>无历史检查</translation>
    </message>
    <message>
      <source>{} earlier</source>
      <translation>历史 {} 次</translation>
    </message>
  </context>
  <context>
    <name>ImageTools</name>
    <message>
      <source>&amp;Compare with an earlier study</source>
      <translation>与历史检查对比(&amp;C)</translation>
    </message>
    <message>
      <source>&amp;Link the annotation to this sentence</source>
      <translation>将标注关联到本句(&amp;L)</translation>
    </message>
    <message>
      <source>A &amp;newer study</source>
      <translation>更近的检查(&amp;N)</translation>
    </message>
    <message>
      <source>An &amp;older study</source>
      <translation>更早的检查(&amp;O)</translation>
    </message>
    <message>
      <source>Hi&amp;de annotations</source>
      <translation>隐藏标注(&amp;D)</translation>
    </message>
    <message>
      <source>Images in &amp;their own window</source>
      <translation>在独立窗口中显示图像(&amp;T)</translation>
    </message>
    <message>
      <source>Make the model's &amp;region an annotation</source>
      <translation>将模型标出的区域转为标注(&amp;R)</translation>
    </message>
    <message>
      <source>Put the &amp;measurement in the report</source>
      <translation>将测量值写入报告(&amp;M)</translation>
    </message>
    <message>
      <source>Sho&amp;w the model's map</source>
      <translation>显示模型热图(&amp;W)</translation>
    </message>
    <message>
      <source>Take the model's cardiot&amp;horacic ratio</source>
      <translation>采用模型测量的心胸比(&amp;H)</translation>
    </message>
  </context>
  <context>
    <name>Importer</name>
    <message>
      <source>Are these {} pictures views of one patient's study?</source>
      <translation>这 {} 张图片是否属于同一患者的同一次检查？</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>Import</source>
      <translation>导入</translation>
    </message>
    <message>
      <source>Import a folder</source>
      <translation>导入文件夹</translation>
    </message>
    <message>
      <source>Import files</source>
      <translation>导入文件</translation>
    </message>
    <message>
      <source>Import problems</source>
      <translation>导入问题</translation>
    </message>
    <message>
      <source>Left out {}</source>
      <translation>未导入：{}</translation>
    </message>
    <message>
      <source>Names were not all read again. {}</source>
      <translation>部分姓名未能重新读取。{}</translation>
    </message>
    <message>
      <source>One study</source>
      <translation>同一次检查</translation>
    </message>
    <message>
      <source>Passed over {}</source>
      <translation>已跳过：{}</translation>
    </message>
    <message>
      <source>Separate studies</source>
      <translation>不同的检查</translation>
    </message>
    <message>
      <source>The import met {} problems.</source>
      <translation>导入过程中遇到 {} 个问题。</translation>
    </message>
    <message>
      <source>The import stopped. {}</source>
      <translation>导入已中止。{}</translation>
    </message>
    <message>
      <source>The table's ids are not those in its DICOM files. Import it only if they are pseudonyms, and each row names the right files.</source>
      <translation>表格中的编号与其 DICOM 文件中的不一致。仅当这些编号是化名，且每一行都对应正确的文件时才可导入。</translation>
    </message>
    <message>
      <source>They are pseudonyms</source>
      <translation>这些是化名</translation>
    </message>
  </context>
  <context>
    <name>Inbox</name>
    <message>
      <source>&amp;Accept the suggestion</source>
      <translation>采纳建议(&amp;A)</translation>
    </message>
    <message>
      <source>Accept (A)</source>
      <translation>采纳（A）</translation>
    </message>
    <message>
      <source>Duplicate</source>
      <translation>重复</translation>
    </message>
    <message>
      <source>Every kind</source>
      <translation>全部类型</translation>
    </message>
    <message>
      <source>Fewest reports for a new sentence or wording</source>
      <translation>新句子或新表述至少出现的报告数</translation>
    </message>
    <message>
      <source>Kind</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>More wordings</source>
      <translation>更多表述</translation>
    </message>
    <message>
      <source>New sentence</source>
      <translation>新句子</translation>
    </message>
    <message>
      <source>No suggestions</source>
      <translation>暂无建议</translation>
    </message>
    <message>
      <source>No suggestions of this kind</source>
      <translation>暂无此类建议</translation>
    </message>
    <message>
      <source>One key decides them all, as one change.</source>
      <translation>可一键统一处理，记为一次更改。</translation>
    </message>
    <message>
      <source>Re&amp;ject the suggestion</source>
      <translation>拒绝建议(&amp;J)</translation>
    </message>
    <message>
      <source>Reject (R)</source>
      <translation>拒绝（R）</translation>
    </message>
    <message>
      <source>Reports</source>
      <translation>报告数</translation>
    </message>
    <message>
      <source>Sentences that recur in signed reports come here, with duplicate groups and templates that are usually rewritten. A lower threshold may find more.</source>
      <translation>已签发报告中反复出现的句子、重复的模板组以及经常被改写的模板会显示在这里。降低阈值可能会找到更多。</translation>
    </message>
    <message>
      <source>Suggestion</source>
      <translation>建议内容</translation>
    </message>
    <message>
      <source>Suggestions</source>
      <translation>建议</translation>
    </message>
    <message>
      <source>Usual rewrite</source>
      <translation>常见改写</translation>
    </message>
    <message>
      <source>{} suggestions selected</source>
      <translation>已选择 {} 条建议</translation>
    </message>
  </context>
  <context>
    <name>Keeper</name>
    <message>
      <source>&amp;Activate the model</source>
      <translation>启用模型(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Export the model…</source>
      <translation>导出模型(&amp;E)…</translation>
    </message>
    <message>
      <source>&amp;Import a model…</source>
      <translation>导入模型(&amp;I)…</translation>
    </message>
    <message>
      <source>&amp;Roll back</source>
      <translation>回退(&amp;R)</translation>
    </message>
    <message>
      <source>Activate</source>
      <translation>启用</translation>
    </message>
    <message>
      <source>Checking {}…</source>
      <translation>正在校验 {}…</translation>
    </message>
    <message>
      <source>Draft with model {} from now on?</source>
      <translation>今后改用模型 {} 生成草稿？</translation>
    </message>
    <message>
      <source>Export the model</source>
      <translation>导出模型</translation>
    </message>
    <message>
      <source>Import a model</source>
      <translation>导入模型</translation>
    </message>
    <message>
      <source>Model (*.zip model.json);;All files (*)</source>
      <translation>模型 (*.zip model.json);;所有文件 (*)</translation>
    </message>
    <message>
      <source>Model (*.zip)</source>
      <translation>模型 (*.zip)</translation>
    </message>
    <message>
      <source>Model {} drafts from now on. Text that someone has written stays as it is.</source>
      <translation>今后由模型 {} 生成草稿。医师已书写的文字保持不变。</translation>
    </message>
    <message>
      <source>Model {} is imported, and can be activated.</source>
      <translation>模型 {} 已导入，可以启用。</translation>
    </message>
    <message>
      <source>Model {} is imported, but gives no draft for the sample chest film.</source>
      <translation>模型 {} 已导入，但未能为示例胸片生成草稿。</translation>
    </message>
    <message>
      <source>Model {} is in {}</source>
      <translation>模型 {} 已导出到 {}</translation>
    </message>
    <message>
      <source>Model {} was here already.</source>
      <translation>模型 {} 已存在。</translation>
    </message>
    <message>
      <source>This model has not been compared with the one in use.</source>
      <translation>此模型尚未与当前模型比较。</translation>
    </message>
    <message>
      <source>This model is not recommended. {}</source>
      <translation>不建议使用此模型。{}</translation>
    </message>
  </context>
  <context>
    <name>Keeping</name>
    <message>
      <source>An annotation is not saved. {}</source>
      <translation>有标注未能保存。{}</translation>
    </message>
    <message>
      <source>An annotation on a study that you have left is not saved. {}</source>
      <translation>已离开的检查中有标注未能保存。{}</translation>
    </message>
    <message>
      <source>Try again</source>
      <translation>重试</translation>
    </message>
    <message>
      <source>{}; changed by {}</source>
      <translation>{}；修改：{}</translation>
    </message>
  </context>
  <context>
    <name>LabelEditor</name>
    <message>
      <source>Label</source>
      <translation>标注名称</translation>
    </message>
    <message>
      <source>Label, then Enter</source>
      <translation>输入名称后按回车键</translation>
    </message>
  </context>
  <context>
    <name>LateText</name>
    <message>
      <source>Show it</source>
      <translation>查看</translation>
    </message>
    <message>
      <source>{} had typed more than you were given. It is in the report's history.</source>
      <translation>{} 还输入了一些未传给您的文字，可在报告历史记录中查看。</translation>
    </message>
  </context>
  <context>
    <name>LeftUnsaved</name>
    <message>
      <source>Discard</source>
      <translation>放弃</translation>
    </message>
    <message>
      <source>Show it</source>
      <translation>查看</translation>
    </message>
    <message>
      <source>Text that could not be saved</source>
      <translation>未能保存的文字</translation>
    </message>
    <message>
      <source>Text that could not be saved was kept for {}. Copy it into that report.</source>
      <translation>已为 {} 保留了未能保存的文字，请将其复制到对应的报告中。</translation>
    </message>
  </context>
  <context>
    <name>Legend</name>
    <message>
      <source>A normal sentence, added for a topic that the model left out</source>
      <translation>模型未提及某一部位时自动补入的正常描述</translation>
    </message>
    <message>
      <source>Added normal</source>
      <translation>补入正常句</translation>
    </message>
    <message>
      <source>Changed</source>
      <translation>医师修改</translation>
    </message>
    <message>
      <source>Generated</source>
      <translation>模型生成</translation>
    </message>
    <message>
      <source>Not the model's</source>
      <translation>非模型判断</translation>
    </message>
    <message>
      <source>Not the model's reading: it cannot see this, so check it yourself</source>
      <translation>并非模型的判断：模型无法评估此项，请自行核对</translation>
    </message>
    <message>
      <source>Retrieved from the template library</source>
      <translation>取自模板库</translation>
    </message>
    <message>
      <source>Template</source>
      <translation>模板</translation>
    </message>
    <message>
      <source>Typed or edited by a radiologist</source>
      <translation>由医师输入或修改</translation>
    </message>
    <message>
      <source>Written word by word by the model</source>
      <translation>由模型逐词生成</translation>
    </message>
  </context>
  <context>
    <name>LetterheadDialog</name>
    <message>
      <source>&amp;Details</source>
      <translation>附加信息(&amp;D)</translation>
    </message>
    <message>
      <source>&amp;Institution</source>
      <translation>机构名称(&amp;I)</translation>
    </message>
    <message>
      <source>Department, address, telephone</source>
      <translation>科室、地址、电话</translation>
    </message>
    <message>
      <source>For everyone in this workspace. DICOM, HL7 and FHIR reports carry the name too.</source>
      <translation>对本工作区的所有用户有效。DICOM、HL7 和 FHIR 报告中也会带有机构名称。</translation>
    </message>
    <message>
      <source>Heading of printed reports</source>
      <translation>报告单抬头</translation>
    </message>
    <message>
      <source>The details are too long for a heading.</source>
      <translation>附加信息过长，抬头中放不下。</translation>
    </message>
  </context>
  <context>
    <name>LibraryTab</name>
    <message>
      <source>Add…</source>
      <translation>添加…</translation>
    </message>
    <message>
      <source>Anatomy…</source>
      <translation>部位…</translation>
    </message>
    <message>
      <source>Edit…</source>
      <translation>编辑…</translation>
    </message>
    <message>
      <source>Lead</source>
      <translation>设为首选</translation>
    </message>
    <message>
      <source>Merge…</source>
      <translation>合并…</translation>
    </message>
    <message>
      <source>Move to…</source>
      <translation>移至…</translation>
    </message>
    <message>
      <source>New…</source>
      <translation>新建…</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Restore</source>
      <translation>恢复</translation>
    </message>
    <message>
      <source>Retire</source>
      <translation>停用</translation>
    </message>
    <message>
      <source>Split off</source>
      <translation>拆分</translation>
    </message>
  </context>
  <context>
    <name>MainWindow</name>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>Fine-tuning has finished. Its verdict is on the Training page.</source>
      <translation>微调已完成，评估结论见“训练”页。</translation>
    </message>
    <message>
      <source>HRGR chest X-ray reporting</source>
      <translation>HRGR 胸部 X 线报告系统</translation>
    </message>
    <message>
      <source>Sign ({})</source>
      <translation>签发（{}）</translation>
    </message>
    <message>
      <source>Signed: {}.</source>
      <translation>已签发：{}。</translation>
    </message>
    <message>
      <source>Studies whose names were read anew: {}.</source>
      <translation>已重新读取 {} 个检查的姓名。</translation>
    </message>
    <message>
      <source>The report is not saved. If you quit now, your latest changes are lost.</source>
      <translation>报告尚未保存，现在退出将丢失最近的修改。</translation>
    </message>
    <message>
      <source>Waiting for the database…</source>
      <translation>正在等待数据库…</translation>
    </message>
  </context>
  <context>
    <name>Menus</name>
    <message>
      <source>&amp;About</source>
      <translation>关于(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Copy</source>
      <translation>复制(&amp;C)</translation>
    </message>
    <message>
      <source>&amp;Department</source>
      <translation>科室(&amp;D)</translation>
    </message>
    <message>
      <source>&amp;Edit</source>
      <translation>编辑(&amp;E)</translation>
    </message>
    <message>
      <source>&amp;File</source>
      <translation>文件(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Help</source>
      <translation>帮助(&amp;H)</translation>
    </message>
    <message>
      <source>&amp;Images</source>
      <translation>图像(&amp;I)</translation>
    </message>
    <message>
      <source>&amp;Import files…</source>
      <translation>导入文件(&amp;I)…</translation>
    </message>
    <message>
      <source>&amp;Keys</source>
      <translation>快捷键(&amp;K)</translation>
    </message>
    <message>
      <source>&amp;Paste</source>
      <translation>粘贴(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Quit</source>
      <translation>退出(&amp;Q)</translation>
    </message>
    <message>
      <source>&amp;Redo</source>
      <translation>重做(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Report</source>
      <translation>报告(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Study</source>
      <translation>检查(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;Templates</source>
      <translation>模板(&amp;T)</translation>
    </message>
    <message>
      <source>&amp;Undo</source>
      <translation>撤销(&amp;U)</translation>
    </message>
    <message>
      <source>&amp;View</source>
      <translation>视图(&amp;V)</translation>
    </message>
    <message>
      <source>About</source>
      <translation>关于</translation>
    </message>
    <message>
      <source>Clear the search</source>
      <translation>清除搜索</translation>
    </message>
    <message>
      <source>Cu&amp;t</source>
      <translation>剪切(&amp;T)</translation>
    </message>
    <message>
      <source>HRGR {}

Chest X-ray reporting with drafts from HRGR-Agent (Li, Liang, Hu and Xing, NeurIPS 2018).

Drafts can be wrong, and need a radiologist's review. This is not a certified medical device.</source>
      <translation>HRGR {}

胸部 X 线报告系统，草稿由 HRGR-Agent 生成（Li、Liang、Hu、Xing，NeurIPS 2018）。

草稿可能有误，须经放射科医师审核。本软件不是经注册认证的医疗器械。</translation>
    </message>
    <message>
      <source>Import a &amp;folder…</source>
      <translation>导入文件夹(&amp;F)…</translation>
    </message>
    <message>
      <source>In the report</source>
      <translation>报告中</translation>
    </message>
    <message>
      <source>In the worklist</source>
      <translation>检查列表中</translation>
    </message>
    <message>
      <source>Move through the studies</source>
      <translation>在检查之间移动</translation>
    </message>
    <message>
      <source>On the images, after {}</source>
      <translation>在图像上（先按 {}）</translation>
    </message>
    <message>
      <source>Open the &amp;sample study</source>
      <translation>打开示例检查(&amp;S)</translation>
    </message>
    <message>
      <source>Open the study; from the search box, go to the results</source>
      <translation>打开检查；在搜索框中则转到搜索结果</translation>
    </message>
    <message>
      <source>Reset the &amp;dividers</source>
      <translation>重置窗格布局(&amp;D)</translation>
    </message>
    <message>
      <source>Se&amp;ttings…</source>
      <translation>设置(&amp;T)…</translation>
    </message>
    <message>
      <source>Switch &amp;user…</source>
      <translation>切换用户(&amp;U)…</translation>
    </message>
    <message>
      <source>Tr&amp;aining</source>
      <translation>训练(&amp;A)</translation>
    </message>
  </context>
  <context>
    <name>Messages</name>
    <message>
      <source> and </source>
      <translation>和</translation>
    </message>
    <message>
      <source>, </source>
      <translation>、</translation>
    </message>
    <message>
      <source>; </source>
      <translation>；</translation>
    </message>
    <message>
      <source>A caller at {} was turned away: it did not agree on TLS.</source>
      <translation>已拒绝来自 {} 的连接：TLS 协商失败。</translation>
    </message>
    <message>
      <source>A cardiothoracic ratio needs a frontal view.</source>
      <translation>测量心胸比需要正位片。</translation>
    </message>
    <message>
      <source>A comparison without an earlier study</source>
      <translation>没有既往检查却作了对比</translation>
    </message>
    <message>
      <source>A contradiction</source>
      <translation>前后矛盾</translation>
    </message>
    <message>
      <source>A critical finding, with no record of who was told</source>
      <translation>有危急值，但未记录通知对象</translation>
    </message>
    <message>
      <source>A database URL has the form postgresql://USER@HOST:PORT/DATABASE.</source>
      <translation>数据库 URL 的格式为 postgresql://USER@HOST:PORT/DATABASE。</translation>
    </message>
    <message>
      <source>A database URL takes only these options: {}.</source>
      <translation>数据库 URL 只接受以下选项：{}。</translation>
    </message>
    <message>
      <source>A denial of what the model finds likely</source>
      <translation>否定了模型认为很可能存在的征象</translation>
    </message>
    <message>
      <source>A field is not complete; write it as [left|right] or [# mm].</source>
      <translation>填空项不完整，请写成 [左|右] 或 [# mm]。</translation>
    </message>
    <message>
      <source>A file that arrived could not be stored, and its sender was told so. {}</source>
      <translation>一个传入的文件无法保存，已告知发送方。{}</translation>
    </message>
    <message>
      <source>A file that arrived needs attention: {}.</source>
      <translation>收到的文件需要处理：{}。</translation>
    </message>
    <message>
      <source>A file that arrived was refused: {}.</source>
      <translation>已拒收一个传入的文件：{}。</translation>
    </message>
    <message>
      <source>A finding that the impression leaves out</source>
      <translation>诊断意见遗漏了某项征象</translation>
    </message>
    <message>
      <source>A folder is needed here, not a URL; see `hrgr stations --help`.</source>
      <translation>此处需要文件夹而不是 URL，请参阅 `hrgr stations --help`。</translation>
    </message>
    <message>
      <source>A frequency or a rank is out of range.</source>
      <translation>频次或顺位超出范围。</translation>
    </message>
    <message>
      <source>A group needs one wording; retire or merge the group instead.</source>
      <translation>模板组至少要有一条表述，请改为停用或合并该组。</translation>
    </message>
    <message>
      <source>A key image is not an image of this study.</source>
      <translation>有关键图像不属于本检查。</translation>
    </message>
    <message>
      <source>A name is needed, because reports are signed with it.</source>
      <translation>请输入姓名，签发报告时需要署名。</translation>
    </message>
    <message>
      <source>A new image of the study arrived.</source>
      <translation>收到了该检查的新图像。</translation>
    </message>
    <message>
      <source>A new view of this study has arrived; look at it, then sign.</source>
      <translation>本检查收到了新图像，请阅片后再签发。</translation>
    </message>
    <message>
      <source>A port is a number from 1 to 65535.</source>
      <translation>端口应为 1 至 65535 之间的数字。</translation>
    </message>
    <message>
      <source>A preliminary report of study {} has been changed or deleted (audit entry {}).</source>
      <translation>检查 {} 的一份初步报告已被更改或删除（审计记录第 {} 条）。</translation>
    </message>
    <message>
      <source>A preliminary report of study {} is not in the audit trail.</source>
      <translation>检查 {} 的一份初步报告不在审计记录中。</translation>
    </message>
    <message>
      <source>A reason can have at most {} characters.</source>
      <translation>原因最多 {} 个字符。</translation>
    </message>
    <message>
      <source>A reason is needed, for the record.</source>
      <translation>请填写原因，以备记录。</translation>
    </message>
    <message>
      <source>A sentence in another language</source>
      <translation>有句子使用了其他语言</translation>
    </message>
    <message>
      <source>A shortcut is one word of {} characters at most.</source>
      <translation>快捷码不能含空格，最多 {} 个字符。</translation>
    </message>
    <message>
      <source>A view could not be shown</source>
      <translation>有体位图像无法显示</translation>
    </message>
    <message>
      <source>A word that does not fit the patient's sex</source>
      <translation>用词与患者性别不符</translation>
    </message>
    <message>
      <source>A wording can have {} characters at most.</source>
      <translation>表述最多 {} 个字符。</translation>
    </message>
    <message>
      <source>A wording needs at least one word.</source>
      <translation>表述不能为空。</translation>
    </message>
    <message>
      <source>AP or portable film: the heart looks larger than it is, and the model has seen few.</source>
      <translation>前后位或床旁片：心影有放大，且模型很少见过此类图像。</translation>
    </message>
    <message>
      <source>AP or portable film: the heart looks larger than it is, so it was not measured.</source>
      <translation>前后位或床旁片：心影会显得偏大，因此未测量心胸比率。</translation>
    </message>
    <message>
      <source>Abdomen</source>
      <translation>腹部</translation>
    </message>
    <message>
      <source>Accepted {}</source>
      <translation>采纳{}</translation>
    </message>
    <message>
      <source>Accession</source>
      <translation>检查号</translation>
    </message>
    <message>
      <source>Added {} to {}</source>
      <translation>将{}添加到{}</translation>
    </message>
    <message>
      <source>Addendum</source>
      <translation>补充报告</translation>
    </message>
    <message>
      <source>Address already in use</source>
      <translation>地址已被占用</translation>
    </message>
    <message>
      <source>Age in years</source>
      <translation>年龄（岁）</translation>
    </message>
    <message>
      <source>An ID or a name can have at most {} characters.</source>
      <translation>患者号或姓名最多 {} 个字符。</translation>
    </message>
    <message>
      <source>An ID or a name cannot hold a backslash or a control character.</source>
      <translation>患者号或姓名不能含反斜杠或控制字符。</translation>
    </message>
    <message>
      <source>An addendum of study {} has been changed or deleted (audit entry {}).</source>
      <translation>检查 {} 的一份补充报告已被更改或删除（审计记录第 {} 条）。</translation>
    </message>
    <message>
      <source>An addendum of study {} is not in the audit trail.</source>
      <translation>检查 {} 的一份补充报告不在审计记录中。</translation>
    </message>
    <message>
      <source>An earlier study has this patient's ID, but its other details differ. It is in the workspace, but is not shown as a prior.</source>
      <translation>有一个历史检查的患者号与本患者相同，但其他信息不符。它已存入工作区，但不作为历史检查显示。</translation>
    </message>
    <message>
      <source>An empty addendum cannot be signed.</source>
      <translation>不能签发空白的补充报告。</translation>
    </message>
    <message>
      <source>An empty report cannot be signed; write findings or an impression.</source>
      <translation>不能签发空白报告，请填写影像所见或诊断意见。</translation>
    </message>
    <message>
      <source>An identifier of this study is also in use with another name or birth date, so another system could file the report under the wrong patient.</source>
      <translation>本检查的某个标识同时对应另一个姓名或出生日期，其他系统可能把报告归到错误的患者名下。</translation>
    </message>
    <message>
      <source>An identifier of this study is also in use with another name or birth date.</source>
      <translation>本检查的某个标识同时对应另一个姓名或出生日期。</translation>
    </message>
    <message>
      <source>An image was rejected after this report was signed.</source>
      <translation>本报告签署之后，有一幅图像被作废。</translation>
    </message>
    <message>
      <source>An image was stored sideways or upside down, and has been turned upright.</source>
      <translation>有图像是横置或倒置存储的，已转正。</translation>
    </message>
    <message>
      <source>Annotations were left out: a presentation state can refer only to a grey DICOM image that has a UID of its own. A PDF can show them.</source>
      <translation>未包含标注：显示状态只能引用带有独立 UID 的灰度 DICOM 图像。PDF 可以显示这些标注。</translation>
    </message>
    <message>
      <source>Another program or window is using port {}.</source>
      <translation>端口 {} 已被其他程序或窗口占用。</translation>
    </message>
    <message>
      <source>Another study has the same accession number, so another system could file the report under that one.</source>
      <translation>另有一项检查使用了相同的检查号，其他系统可能把报告归入那项检查。</translation>
    </message>
    <message>
      <source>Another study has the same accession number.</source>
      <translation>另有一项检查使用了相同的检查号。</translation>
    </message>
    <message>
      <source>Another window or command is fine-tuning here already.</source>
      <translation>另一个窗口或命令正在本工作区进行微调。</translation>
    </message>
    <message>
      <source>Answer the report's open questions first: {}.</source>
      <translation>请先回答报告中的待定问题：{}。</translation>
    </message>
    <message>
      <source>Audit entries {} to {} are missing.</source>
      <translation>审计记录第 {} 至 {} 条缺失。</translation>
    </message>
    <message>
      <source>Audit entry {} cannot be read; run `hrgr check`.</source>
      <translation>无法读取审计记录第 {} 条，请运行 `hrgr check`。</translation>
    </message>
    <message>
      <source>Audit entry {} has been changed, or does not belong where it is.</source>
      <translation>审计记录第 {} 条已被更改，或不应位于此处。</translation>
    </message>
    <message>
      <source>Audit entry {} is missing.</source>
      <translation>审计记录第 {} 条缺失。</translation>
    </message>
    <message>
      <source>Bones</source>
      <translation>骨骼</translation>
    </message>
    <message>
      <source>Born</source>
      <translation>出生日期</translation>
    </message>
    <message>
      <source>Broken pipe</source>
      <translation>连接已断开</translation>
    </message>
    <message>
      <source>CUDA found no NVIDIA GPU with a working driver.</source>
      <translation>CUDA 未检测到驱动正常的 NVIDIA GPU。</translation>
    </message>
    <message>
      <source>CUDA found {}.</source>
      <translation>CUDA 检测到 {}。</translation>
    </message>
    <message>
      <source>Cannot assign requested address</source>
      <translation>无法使用指定的地址</translation>
    </message>
    <message>
      <source>Changed the order of anatomy</source>
      <translation>调整部位顺序</translation>
    </message>
    <message>
      <source>Changed {}</source>
      <translation>修改{}</translation>
    </message>
    <message>
      <source>Changed: {}</source>
      <translation>修改：{}</translation>
    </message>
    <message>
      <source>Chinese</source>
      <translation>中文</translation>
    </message>
    <message>
      <source>Chose {} as the leading wording</source>
      <translation>将{}设为首选表述</translation>
    </message>
    <message>
      <source>Comparison</source>
      <translation>对比检查</translation>
    </message>
    <message>
      <source>Connection refused</source>
      <translation>连接被拒绝</translation>
    </message>
    <message>
      <source>Connection reset by peer</source>
      <translation>连接被对方重置</translation>
    </message>
    <message>
      <source>Connection timed out</source>
      <translation>连接超时</translation>
    </message>
    <message>
      <source>Copying images</source>
      <translation>正在复制图像</translation>
    </message>
    <message>
      <source>Created {}</source>
      <translation>新建{}</translation>
    </message>
    <message>
      <source>Critical finding ({}): the report does not say who was told.</source>
      <translation>危急值（{}）：报告中未记录通知对象。</translation>
    </message>
    <message>
      <source>Devices</source>
      <translation>管路与植入物</translation>
    </message>
    <message>
      <source>Disk quota exceeded</source>
      <translation>超出磁盘配额</translation>
    </message>
    <message>
      <source>Distinct drafts</source>
      <translation>互不相同的草稿数</translation>
    </message>
    <message>
      <source>Downloading {}, in MB</source>
      <translation>正在下载 {}（MB）</translation>
    </message>
    <message>
      <source>English</source>
      <translation>英文</translation>
    </message>
    <message>
      <source>Exporting</source>
      <translation>正在导出</translation>
    </message>
    <message>
      <source>False alarms on normal studies, %</source>
      <translation>正常检查误报率（%）</translation>
    </message>
    <message>
      <source>Female</source>
      <translation>女</translation>
    </message>
    <message>
      <source>File exists</source>
      <translation>文件已存在</translation>
    </message>
    <message>
      <source>File name too long</source>
      <translation>文件名过长</translation>
    </message>
    <message>
      <source>Filed {} under {}</source>
      <translation>将{}归入{}</translation>
    </message>
    <message>
      <source>Findings</source>
      <translation>影像所见</translation>
    </message>
    <message>
      <source>Findings found (recall), %</source>
      <translation>征象检出率（召回率，%）</translation>
    </message>
    <message>
      <source>Fine-tuning could not write to {} ({}).</source>
      <translation>微调时无法写入 {}（{}）。</translation>
    </message>
    <message>
      <source>Fine-tuning failed ({}).</source>
      <translation>微调失败（{}）。</translation>
    </message>
    <message>
      <source>Fine-tuning needs at least {} signed reports that have findings and a chest image, and there are {}.</source>
      <translation>微调至少需要 {} 份含影像所见和胸片的已签发报告，现有 {} 份。</translation>
    </message>
    <message>
      <source>Fine-tuning needs at least {} signed reports that have findings and a chest image, and there is {}.</source>
      <translation>微调至少需要 {} 份含影像所见和胸片的已签发报告，现有 {} 份。</translation>
    </message>
    <message>
      <source>Fine-tuning needs signed reports of more patients than these.</source>
      <translation>微调需要更多患者的已签发报告。</translation>
    </message>
    <message>
      <source>General</source>
      <translation>一般</translation>
    </message>
    <message>
      <source>Give a name, a patient ID, an accession number or a date.</source>
      <translation>请输入姓名、患者号、检查号或日期。</translation>
    </message>
    <message>
      <source>Give the connection a name.</source>
      <translation>请为此连接命名。</translation>
    </message>
    <message>
      <source>HRGR cannot start</source>
      <translation>HRGR 无法启动</translation>
    </message>
    <message>
      <source>HRGR did not put this here, so it is left as it is</source>
      <translation>此项不是 HRGR 创建的，因此保持原样</translation>
    </message>
    <message>
      <source>Heart</source>
      <translation>心脏</translation>
    </message>
    <message>
      <source>Imported {}</source>
      <translation>导入 {}</translation>
    </message>
    <message>
      <source>Importing</source>
      <translation>正在导入</translation>
    </message>
    <message>
      <source>Impression</source>
      <translation>诊断意见</translation>
    </message>
    <message>
      <source>Indication</source>
      <translation>临床信息</translation>
    </message>
    <message>
      <source>Input/output error</source>
      <translation>读写错误</translation>
    </message>
    <message>
      <source>Invalid argument</source>
      <translation>参数无效</translation>
    </message>
    <message>
      <source>Is a directory</source>
      <translation>这是一个文件夹</translation>
    </message>
    <message>
      <source>Issuer of the ID</source>
      <translation>患者号分配机构</translation>
    </message>
    <message>
      <source>It compares with an earlier study, so no draft will hold it.</source>
      <translation>其中含有与既往检查的对比，因此不会用于草稿。</translation>
    </message>
    <message>
      <source>It has a report that is not signed.</source>
      <translation>此检查有一份未签发的报告。</translation>
    </message>
    <message>
      <source>It has a signed report.</source>
      <translation>此检查有已签发的报告。</translation>
    </message>
    <message>
      <source>It has no image.</source>
      <translation>没有图像。</translation>
    </message>
    <message>
      <source>It is merged into a group that does not exist.</source>
      <translation>它被并入了一个不存在的模板组。</translation>
    </message>
    <message>
      <source>It seems to hold a name, a date or an ID, which other reports would get.</source>
      <translation>其中似乎含有姓名、日期或编号，会被带入其他报告。</translation>
    </message>
    <message>
      <source>Its report is being sent at this moment; try again shortly.</source>
      <translation>其报告正在发送，请稍后重试。</translation>
    </message>
    <message>
      <source>Its report is not signed.</source>
      <translation>报告尚未签发。</translation>
    </message>
    <message>
      <source>Its report is withdrawn from the outbox.</source>
      <translation>其报告将从发送队列中撤回。</translation>
    </message>
    <message>
      <source>Its report was signed under another identity.</source>
      <translation>其报告是在另一患者身份下签发的。</translation>
    </message>
    <message>
      <source>List at least one caller, since the receiver accepts no others.</source>
      <translation>请至少添加一个发送方，接收服务不接受列表以外的连接。</translation>
    </message>
    <message>
      <source>Lungs</source>
      <translation>肺</translation>
    </message>
    <message>
      <source>Male</source>
      <translation>男</translation>
    </message>
    <message>
      <source>Mediastinum</source>
      <translation>纵隔</translation>
    </message>
    <message>
      <source>Merged {} into {}</source>
      <translation>将{}并入{}</translation>
    </message>
    <message>
      <source>Model {} cannot be used ({}); import it again, or choose another.</source>
      <translation>模型 {} 无法使用（{}），请重新导入或另选一个。</translation>
    </message>
    <message>
      <source>Model {} has been activated meanwhile, and it stays in use.</source>
      <translation>在此期间已启用了模型 {}，将继续使用该模型。</translation>
    </message>
    <message>
      <source>Model {} was not fine-tuned here, so it has no verdict.</source>
      <translation>模型 {} 不是在本工作区微调的，没有评估结论。</translation>
    </message>
    <message>
      <source>Moved {} to {}</source>
      <translation>将{}移至{}</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>姓名</translation>
    </message>
    <message>
      <source>Name or service not known</source>
      <translation>无法解析主机名</translation>
    </message>
    <message>
      <source>Network is unreachable</source>
      <translation>网络不可达</translation>
    </message>
    <message>
      <source>New: {}</source>
      <translation>新增：{}</translation>
    </message>
    <message>
      <source>No connection is set to take reports.</source>
      <translation>尚未设置接收报告的连接。</translation>
    </message>
    <message>
      <source>No draft: the model was trained on adults, and the patient is under {}.</source>
      <translation>未生成草稿：模型仅用成人数据训练，而该患者未满 {} 岁。</translation>
    </message>
    <message>
      <source>No draft: the study has only raw or dual-energy images, which the model cannot read.</source>
      <translation>无草稿：本次检查只有原始图像或双能图像，模型无法判读。</translation>
    </message>
    <message>
      <source>No draft: this does not look like a chest radiograph.</source>
      <translation>未生成草稿：图像不像胸部 X 线片。</translation>
    </message>
    <message>
      <source>No draft: this study was moved, and its files give an age under {}.</source>
      <translation>不提供草稿：此检查曾改归其他患者，其文件记载的年龄不满 {} 岁。</translation>
    </message>
    <message>
      <source>No password was given.</source>
      <translation>未输入密码。</translation>
    </message>
    <message>
      <source>No report is signed by {!r}.</source>
      <translation>没有 {!r} 签发的报告。</translation>
    </message>
    <message>
      <source>No report is signed by {!r}; choose from: {}.</source>
      <translation>没有 {!r} 签发的报告，可选：{}。</translation>
    </message>
    <message>
      <source>No report is signed yet.</source>
      <translation>还没有已签发的报告。</translation>
    </message>
    <message>
      <source>No route to host</source>
      <translation>无法到达主机</translation>
    </message>
    <message>
      <source>No space left on device</source>
      <translation>磁盘空间不足</translation>
    </message>
    <message>
      <source>No such file or directory</source>
      <translation>文件或文件夹不存在</translation>
    </message>
    <message>
      <source>No template describes, so the draft leaves out: {}.</source>
      <translation>以下征象没有对应模板，草稿中未描述：{}。</translation>
    </message>
    <message>
      <source>None of the signed reports has a sentence that the model could learn.</source>
      <translation>已签发的报告中没有可供模型学习的句子。</translation>
    </message>
    <message>
      <source>Not a directory</source>
      <translation>这不是文件夹</translation>
    </message>
    <message>
      <source>Not saved, and not signed.</source>
      <translation>未保存，也未签发。</translation>
    </message>
    <message>
      <source>Nothing was exported. {}</source>
      <translation>未导出任何内容。{}</translation>
    </message>
    <message>
      <source>One of its images is a scanned film or page, which bears a name.</source>
      <translation>其中一幅图像是扫描的胶片或纸页，上面带有姓名。</translation>
    </message>
    <message>
      <source>One of its images says that a name or an ID is burned into it.</source>
      <translation>其中一幅图像声明其像素中烙印有姓名或编号。</translation>
    </message>
    <message>
      <source>Only a DICOM study with a patient ID and a date can have priors.</source>
      <translation>只有带患者号和检查日期的 DICOM 检查才能调取历史检查。</translation>
    </message>
    <message>
      <source>Only a report that waits, and is not being sent, can be withdrawn.</source>
      <translation>只能撤回正在等待且尚未开始发送的报告。</translation>
    </message>
    <message>
      <source>Only a report that was signed here can be sent.</source>
      <translation>只能发送在本工作区签发的报告。</translation>
    </message>
    <message>
      <source>Only a signed report takes an addendum.</source>
      <translation>只有已签发的报告才能添加补充报告。</translation>
    </message>
    <message>
      <source>Only the first has: {}.</source>
      <translation>只有前者含有：{}。</translation>
    </message>
    <message>
      <source>Only the first speaks of {}.</source>
      <translation>只有前者提到{}。</translation>
    </message>
    <message>
      <source>Only the second has: {}.</source>
      <translation>只有后者含有：{}。</translation>
    </message>
    <message>
      <source>Only the second speaks of {}.</source>
      <translation>只有后者提到{}。</translation>
    </message>
    <message>
      <source>Operation not permitted</source>
      <translation>不允许此操作</translation>
    </message>
    <message>
      <source>Order of anatomy: {}</source>
      <translation>部位顺序：{}</translation>
    </message>
    <message>
      <source>Other</source>
      <translation>其他</translation>
    </message>
    <message>
      <source>Other images that are missing: {}.</source>
      <translation>另有 {} 幅图像缺失。</translation>
    </message>
    <message>
      <source>Out of memory; going on with {} at a time.</source>
      <translation>内存不足，改为每批 {} 个继续。</translation>
    </message>
    <message>
      <source>Password of the database</source>
      <translation>数据库密码</translation>
    </message>
    <message>
      <source>Patient ID</source>
      <translation>患者号</translation>
    </message>
    <message>
      <source>Patients in more than one split, which flatters the scores: {}.</source>
      <translation>有 {} 名患者出现在多个划分中，评分会因此偏高。</translation>
    </message>
    <message>
      <source>Permission denied</source>
      <translation>没有权限</translation>
    </message>
    <message>
      <source>Pleura</source>
      <translation>胸膜</translation>
    </message>
    <message>
      <source>PowerShell could not write this shortcut</source>
      <translation>PowerShell 无法写入此快捷方式</translation>
    </message>
    <message>
      <source>Read-only file system</source>
      <translation>文件系统为只读</translation>
    </message>
    <message>
      <source>Redone: {}</source>
      <translation>已重做：{}</translation>
    </message>
    <message>
      <source>Rejected {}</source>
      <translation>拒绝{}</translation>
    </message>
    <message>
      <source>Removed {} from {}</source>
      <translation>从{1}中移除{0}</translation>
    </message>
    <message>
      <source>Removed: {}</source>
      <translation>移除：{}</translation>
    </message>
    <message>
      <source>Reports of pictures, collections and the sample are not sent.</source>
      <translation>普通图片、数据集和示例检查的报告不会发送。</translation>
    </message>
    <message>
      <source>Reports still wait for {}; send or withdraw them in the outbox first.</source>
      <translation>还有报告等待发往 {}，请先在发送队列中发送或撤回。</translation>
    </message>
    <message>
      <source>Restored {}</source>
      <translation>恢复{}</translation>
    </message>
    <message>
      <source>Retired {}</source>
      <translation>停用{}</translation>
    </message>
    <message>
      <source>Retrieving</source>
      <translation>正在调取</translation>
    </message>
    <message>
      <source>Reworded {} as {}</source>
      <translation>将{}改写为{}</translation>
    </message>
    <message>
      <source>Row {} is a total, and is not read.</source>
      <translation>第 {} 行是合计，未读取。</translation>
    </message>
    <message>
      <source>Several models match {!r}; see `hrgr models list`.</source>
      <translation>有多个模型与 {!r} 匹配，请用 `hrgr models list` 查看。</translation>
    </message>
    <message>
      <source>Sex</source>
      <translation>性别</translation>
    </message>
    <message>
      <source>Sides that disagree</source>
      <translation>左右不一致</translation>
    </message>
    <message>
      <source>Something unexpected went wrong ({}); if it happens again, send the workspace's logs/hrgr.log and the output of `hrgr doctor` to whoever supports HRGR.</source>
      <translation>发生意外错误（{}）。如再次出现，请将工作区中的 logs/hrgr.log 和 `hrgr doctor` 的输出发给 HRGR 的维护人员。</translation>
    </message>
    <message>
      <source>Split {} from {}</source>
      <translation>从{1}中拆分出{0}</translation>
    </message>
    <message>
      <source>Stale file handle</source>
      <translation>网络文件句柄已失效</translation>
    </message>
    <message>
      <source>Stated findings right (precision), %</source>
      <translation>所述征象正确率（精确率，%）</translation>
    </message>
    <message>
      <source>Stopped.</source>
      <translation>已停止。</translation>
    </message>
    <message>
      <source>Studies without a split, which were given one by patient: {}.</source>
      <translation>有 {} 个检查未指定划分，已按患者自动划分。</translation>
    </message>
    <message>
      <source>Technique</source>
      <translation>检查方法</translation>
    </message>
    <message>
      <source>That change has been reversed already.</source>
      <translation>该更改已被撤销。</translation>
    </message>
    <message>
      <source>That patient has changed in the meantime; choose again.</source>
      <translation>该患者的信息在此期间已有变动，请重新选择。</translation>
    </message>
    <message>
      <source>That suggestion</source>
      <translation>该建议</translation>
    </message>
    <message>
      <source>That template is no longer in the library.</source>
      <translation>该模板已不在模板库中。</translation>
    </message>
    <message>
      <source>The CPU was asked for.</source>
      <translation>已指定使用 CPU。</translation>
    </message>
    <message>
      <source>The active model cannot be fine-tuned ({}); roll back first.</source>
      <translation>当前模型无法微调（{}），请先回退。</translation>
    </message>
    <message>
      <source>The active model cannot be used ({}); go back with `hrgr models rollback` or `hrgr models activate starter`.</source>
      <translation>当前模型无法使用（{}），请用 `hrgr models rollback` 或 `hrgr models activate starter` 回退。</translation>
    </message>
    <message>
      <source>The anatomy must be one of: {}.</source>
      <translation>部位必须是以下之一：{}。</translation>
    </message>
    <message>
      <source>The annotation is not on an image of this study.</source>
      <translation>该标注不在本检查的图像上。</translation>
    </message>
    <message>
      <source>The audit trail does not end where the workspace last noted its end.</source>
      <translation>审计记录的末尾与工作区上次记下的位置不符。</translation>
    </message>
    <message>
      <source>The certainty belongs to different findings in the two.</source>
      <translation>两者的确定程度针对的是不同征象。</translation>
    </message>
    <message>
      <source>The certainty is {0} in the first, and {1} in the second.</source>
      <translation>前者的确定程度为“{0}”，后者为“{1}”。</translation>
    </message>
    <message>
      <source>The certificate of {name} is not trusted ({reason}).</source>
      <translation>{name} 的证书不受信任（{reason}）。</translation>
    </message>
    <message>
      <source>The connection to the database {} broke just as a change was being stored.</source>
      <translation>保存更改时，与数据库 {} 的连接恰好中断。</translation>
    </message>
    <message>
      <source>The database {} belongs to another workspace than this folder does.</source>
      <translation>数据库 {} 与此文件夹不属于同一个工作区。</translation>
    </message>
    <message>
      <source>The database {} cannot be reached; check the network and the server.</source>
      <translation>无法连接数据库 {}，请检查网络和服务器。</translation>
    </message>
    <message>
      <source>The database {} cannot hold every script; create it with the encoding UTF8.</source>
      <translation>数据库 {} 无法保存所有语言的文字，请以 UTF8 编码创建。</translation>
    </message>
    <message>
      <source>The database {} did not accept the password.</source>
      <translation>数据库 {} 的密码不正确。</translation>
    </message>
    <message>
      <source>The database {} does not allow this user that; ask its administrator.</source>
      <translation>数据库 {} 不允许此用户执行该操作，请联系管理员。</translation>
    </message>
    <message>
      <source>The database {} holds no workspace.</source>
      <translation>数据库 {} 中没有工作区。</translation>
    </message>
    <message>
      <source>The database {} is held up by another station; try again.</source>
      <translation>数据库 {} 正被另一个工作站占用，请重试。</translation>
    </message>
    <message>
      <source>The database {} is not empty; a workspace moves only into an empty one.</source>
      <translation>数据库 {} 不是空的，工作区只能迁入空数据库。</translation>
    </message>
    <message>
      <source>The database {} is now used by a newer version of HRGR; update HRGR.</source>
      <translation>数据库 {} 现由更新版本的 HRGR 使用，请升级 HRGR。</translation>
    </message>
    <message>
      <source>The database {} is read-only; ask its administrator.</source>
      <translation>数据库 {} 为只读，请联系管理员。</translation>
    </message>
    <message>
      <source>The database {} needs a password.</source>
      <translation>数据库 {} 需要密码。</translation>
    </message>
    <message>
      <source>The database {} refused the connection ({}).</source>
      <translation>数据库 {} 拒绝连接（{}）。</translation>
    </message>
    <message>
      <source>The database {} refused the operation ({}).</source>
      <translation>数据库 {} 拒绝了此操作（{}）。</translation>
    </message>
    <message>
      <source>The device {!r} is not available; choose from: auto, {}.</source>
      <translation>设备 {!r} 不可用，可选：auto、{}。</translation>
    </message>
    <message>
      <source>The disk of the database {} is full; free some space there and try again.</source>
      <translation>数据库 {} 所在的磁盘已满，请释放空间后重试。</translation>
    </message>
    <message>
      <source>The draft lacks an image: {}.</source>
      <translation>生成草稿时缺少一幅图像：{}。</translation>
    </message>
    <message>
      <source>The draft leaves out {} of the {} images, for being raw or dual-energy images.</source>
      <translation>草稿未使用 {1} 幅图像中的 {0} 幅，因其为原始图像或双能图像。</translation>
    </message>
    <message>
      <source>The draft leaves out {} of the {} images, for not looking like a chest radiograph.</source>
      <translation>{1} 幅图像中有 {0} 幅不像胸片，生成草稿时未采用。</translation>
    </message>
    <message>
      <source>The export was stopped, and nothing was written.</source>
      <translation>导出已停止，未写入任何内容。</translation>
    </message>
    <message>
      <source>The fallback character set {} is not known.</source>
      <translation>无法识别备用字符集 {}。</translation>
    </message>
    <message>
      <source>The field {} is not filled in.</source>
      <translation>填空项 {} 尚未填写。</translation>
    </message>
    <message>
      <source>The file's window misses the picture, so the window is taken from the pixels.</source>
      <translation>文件的窗宽窗位与图像不符，已改按像素值设窗。</translation>
    </message>
    <message>
      <source>The film looks mirrored, or this is dextrocardia. Check its side marker; the draft names no side.</source>
      <translation>此片看起来左右颠倒，或为右位心。请核对左右标记；草稿不写侧别。</translation>
    </message>
    <message>
      <source>The first {0} {1}; the second {2} it.</source>
      <translation>对于{1}，前者{0}，后者{2}。</translation>
    </message>
    <message>
      <source>The former patient's later reports may compare with this study: {}.</source>
      <translation>原患者此后的报告可能曾与此检查对比：{}。</translation>
    </message>
    <message>
      <source>The group {}</source>
      <translation>模板组{}</translation>
    </message>
    <message>
      <source>The group {} is retired, and stays so.</source>
      <translation>模板组{}已停用，将保持停用。</translation>
    </message>
    <message>
      <source>The heart is drawn wider than the chest.</source>
      <translation>所画的心影宽于胸廓。</translation>
    </message>
    <message>
      <source>The id {!r} is also that of an earlier group.</source>
      <translation>编号 {!r} 与前面的模板组重复。</translation>
    </message>
    <message>
      <source>The image files are not changed. Correct the study in the PACS too.</source>
      <translation>图像文件不会更改。请同时在 PACS 中更正此检查。</translation>
    </message>
    <message>
      <source>The image is mirrored, as its header says.</source>
      <translation>图像已按文件头左右翻转。</translation>
    </message>
    <message>
      <source>The image is turned upright, as its header says.</source>
      <translation>图像已按文件头转正。</translation>
    </message>
    <message>
      <source>The impression leaves out this finding: {}.</source>
      <translation>诊断意见遗漏了此项所见：{}。</translation>
    </message>
    <message>
      <source>The language {!r} is no code such as en or zh.</source>
      <translation>语言 {!r} 不是 en、zh 之类的语言代码。</translation>
    </message>
    <message>
      <source>The language {} is not supported; choose from: {}.</source>
      <translation>不支持语言 {}，可选：{}。</translation>
    </message>
    <message>
      <source>The model cannot assess: {}.</source>
      <translation>模型无法评估：{}。</translation>
    </message>
    <message>
      <source>The model failed on this study ({}).</source>
      <translation>模型处理本检查时出错（{}）。</translation>
    </message>
    <message>
      <source>The moving or removing of study {} is not in the audit trail.</source>
      <translation>检查 {} 的改归或移除操作不在审计记录中。</translation>
    </message>
    <message>
      <source>The new model can no longer describe: {}.</source>
      <translation>新模型无法再描述：{}。</translation>
    </message>
    <message>
      <source>The new model finds {} less often: {} of {}, against {}.</source>
      <translation>新模型对{0}的检出减少：{2} 例中检出 {1} 例，原模型为 {3} 例。</translation>
    </message>
    <message>
      <source>The new model gives every study the same report.</source>
      <translation>新模型对所有检查都给出相同的报告。</translation>
    </message>
    <message>
      <source>The new model gives no draft for studies that the active one drafts.</source>
      <translation>有些检查当前模型能生成草稿，新模型却不能。</translation>
    </message>
    <message>
      <source>The new model is right more often: {} of 100 findings stated, against {}.</source>
      <translation>新模型更准确：每 100 处征象报告出 {} 处，原模型为 {} 处。</translation>
    </message>
    <message>
      <source>The new model misses more findings: {} of 100 findings stated, against {}.</source>
      <translation>新模型漏诊更多：每 100 处征象报告出 {} 处，原模型为 {} 处。</translation>
    </message>
    <message>
      <source>The new model needs less correcting: {} corrections in 100 words, against {}.</source>
      <translation>新模型的草稿需要的修改更少：每百词修改 {} 处，原模型为 {} 处。</translation>
    </message>
    <message>
      <source>The new model needs less correcting: {} corrections in 100 words, against {}. It detects findings as before.</source>
      <translation>新模型的草稿需要的修改更少：每百词修改 {} 处，原模型为 {} 处。征象识别与原来相同。</translation>
    </message>
    <message>
      <source>The new model needs more correcting: {} corrections in 100 words, against {}.</source>
      <translation>新模型的草稿需要更多修改：每百词修改 {} 处，原模型为 {} 处。</translation>
    </message>
    <message>
      <source>The new model raises more false alarms: {} of 100 normal studies left clean, against {}.</source>
      <translation>新模型误报更多：每 100 例正常检查中有 {} 例无误报，原模型为 {} 例。</translation>
    </message>
    <message>
      <source>The order must name each of these once: {}.</source>
      <translation>顺序中以下各项须各出现一次：{}。</translation>
    </message>
    <message>
      <source>The order of anatomy</source>
      <translation>部位顺序</translation>
    </message>
    <message>
      <source>The patient could not be checked, so the report waits. {failure} If {name} never answers searches, its connection can allow unchecked sending.</source>
      <translation>无法核对患者身份，报告暂不发送。{failure}如果 {name} 从不响应查询，可在其连接设置中允许不经核对发送。</translation>
    </message>
    <message>
      <source>The patient needs an ID or a name.</source>
      <translation>须填写患者号或姓名。</translation>
    </message>
    <message>
      <source>The printer cannot be used; check it, or export a PDF.</source>
      <translation>打印机不可用，请检查打印机或导出为 PDF。</translation>
    </message>
    <message>
      <source>The receiver cannot start. {}</source>
      <translation>接收服务无法启动。{}</translation>
    </message>
    <message>
      <source>The record of moving or removing study {} has been changed or deleted (audit entry {}).</source>
      <translation>检查 {} 的改归或移除记录已被更改或删除（审计记录第 {} 条）。</translation>
    </message>
    <message>
      <source>The report holds “{}”, which cannot be sent in {}; choose UTF-8.</source>
      <translation>报告中的“{}”无法用 {} 发送；请选用 UTF-8。</translation>
    </message>
    <message>
      <source>The report is held in the outbox until you send it under the new identity.</source>
      <translation>报告将暂留在发送队列中，直到您以新的患者身份发送。</translation>
    </message>
    <message>
      <source>The report is no longer preliminary. Tell whoever has acted on it.</source>
      <translation>此报告将不再是初步报告。请通知已据此作出处置的人员。</translation>
    </message>
    <message>
      <source>The report is not signed, and is marked so.</source>
      <translation>报告尚未签发，已在其中注明。</translation>
    </message>
    <message>
      <source>The report is signed, so its annotations cannot change.</source>
      <translation>报告已签发，其标注不能再修改。</translation>
    </message>
    <message>
      <source>The report's last page is page {}.</source>
      <translation>报告共 {} 页。</translation>
    </message>
    <message>
      <source>The sample study is missing: install the pydicom-data package.</source>
      <translation>缺少示例检查，请安装 pydicom-data 软件包。</translation>
    </message>
    <message>
      <source>The search has characters that {} is not set up to be asked in.</source>
      <translation>查询条件中含有 {} 所设字符集不支持的字符。</translation>
    </message>
    <message>
      <source>The severity belongs to different findings in the two.</source>
      <translation>两者的严重程度针对的是不同征象。</translation>
    </message>
    <message>
      <source>The severity is {0} in the first, and {1} in the second.</source>
      <translation>前者的严重程度为“{0}”，后者为“{1}”。</translation>
    </message>
    <message>
      <source>The sex is F, M or O.</source>
      <translation>性别应为 F、M 或 O。</translation>
    </message>
    <message>
      <source>The shortcut {} already stands for {}</source>
      <translation>快捷码{}已用于{}</translation>
    </message>
    <message>
      <source>The side belongs to different findings in the two.</source>
      <translation>两者的侧别针对的是不同征象。</translation>
    </message>
    <message>
      <source>The side differs from the findings, which say “{}”</source>
      <translation>左右侧与影像所见不一致，影像所见为“{}”</translation>
    </message>
    <message>
      <source>The side is {0} in the first, and {1} in the second.</source>
      <translation>前者的侧别为“{0}”，后者为“{1}”。</translation>
    </message>
    <message>
      <source>The signed report of study {} has been changed or deleted (audit entry {}).</source>
      <translation>检查 {} 的已签发报告已被更改或删除（审计记录第 {} 条）。</translation>
    </message>
    <message>
      <source>The signed report of study {} is not in the audit trail.</source>
      <translation>检查 {} 的已签发报告不在审计记录中。</translation>
    </message>
    <message>
      <source>The signed report stays as it is, and will say that it was signed under another identity. Check its indication and comparison, and add an addendum.</source>
      <translation>已签发的报告保持不变，并将注明是在另一患者身份下签发的。请核对其临床信息和对比检查，并添加补充报告。</translation>
    </message>
    <message>
      <source>The study has no image.</source>
      <translation>本检查没有图像。</translation>
    </message>
    <message>
      <source>The study has no patient ID, so a RIS could not file its report.</source>
      <translation>该检查没有患者号，RIS 无法归档其报告。</translation>
    </message>
    <message>
      <source>The study is filed under this patient already.</source>
      <translation>此检查已在该患者名下。</translation>
    </message>
    <message>
      <source>The study leaves every list, and nothing learns from it any more. Its images and reports are kept, and it can be brought back.</source>
      <translation>此检查将不再出现在任何列表中，也不再用于学习。其图像和报告仍会保留，可以恢复。</translation>
    </message>
    <message>
      <source>The study of entry {} is another patient's.</source>
      <translation>第 {} 项的检查属于另一位患者。</translation>
    </message>
    <message>
      <source>The study of entry {} was moved after it was held. Check its patient again, and give their ID with --patient-id.</source>
      <translation>第 {} 项被拦截之后，其检查已转到另一位患者名下。请重新核对患者，并用 --patient-id 给出其患者号。</translation>
    </message>
    <message>
      <source>The study was moved to another patient after its report was signed.</source>
      <translation>报告签发后，此检查已改归另一名患者。</translation>
    </message>
    <message>
      <source>The study was removed before this was sent, and has been brought back.</source>
      <translation>此项发送前检查曾被移除，现已恢复。</translation>
    </message>
    <message>
      <source>The study was removed.</source>
      <translation>检查已移除。</translation>
    </message>
    <message>
      <source>The study {} was removed here, and can be brought back.</source>
      <translation>检查 {} 已在此处移除，可以恢复。</translation>
    </message>
    <message>
      <source>The study {} was sent again. It was removed here, and can be brought back.</source>
      <translation>再次收到检查 {}。它已在此处移除，可以恢复。</translation>
    </message>
    <message>
      <source>The table {} did not arrive unchanged, so nothing was moved.</source>
      <translation>数据表 {} 迁移后校验不一致，因此未迁移任何内容。</translation>
    </message>
    <message>
      <source>The table {} holds a value that cannot be read.</source>
      <translation>数据表 {} 中有无法读取的值。</translation>
    </message>
    <message>
      <source>The text keeps only known report language, and XXXX stands for all else. The pixels are not read: look at the images before you share them, since a name can be burned into one whose file does not say so.</source>
      <translation>文字只保留已知的报告用语，其余均以 XXXX 代替。程序不识别像素内容：分享前请查看图像，因为即使文件未作声明，姓名也可能烙印在图像中。</translation>
    </message>
    <message>
      <source>The two name the sides in opposite order.</source>
      <translation>两者的左右顺序相反。</translation>
    </message>
    <message>
      <source>The two put the same words together differently.</source>
      <translation>两者用词相同，但组合方式不同。</translation>
    </message>
    <message>
      <source>The unsigned findings and impression are kept, and the comparison is cleared. The whole text as it is now goes into the history.</source>
      <translation>未签发的影像所见和诊断意见将保留，对比检查将清空。当前的全部文字将存入历史记录。</translation>
    </message>
    <message>
      <source>The unsigned report was begun from a draft for an adult. It goes into the history, and the study is unread again.</source>
      <translation>未签发的报告是基于成人草稿书写的。它将存入历史记录，检查重新变为待写。</translation>
    </message>
    <message>
      <source>The wording {} is already in the group {}</source>
      <translation>表述{}已在模板组{}中</translation>
    </message>
    <message>
      <source>The wording {} is already in the group {}, which is retired; restore that.</source>
      <translation>表述{}已在停用的模板组{}中，请恢复该组。</translation>
    </message>
    <message>
      <source>The workspace cannot be opened</source>
      <translation>无法打开工作区</translation>
    </message>
    <message>
      <source>The workspace was restored from a backup, and this may have been sent since. Look for it there, then retry it or withdraw it.</source>
      <translation>工作区已从备份恢复，此项可能在备份之后已经发送。请先在接收方查找，再重试或撤回。</translation>
    </message>
    <message>
      <source>The workspace {} is on a network share, where its database can be damaged. Keep it on this computer's own disk, or move it to a database server with `hrgr stations move`.</source>
      <translation>工作区 {} 位于网络共享上，其数据库可能损坏。请将其放在本机磁盘上，或用 `hrgr stations move` 迁移到数据库服务器。</translation>
    </message>
    <message>
      <source>There are more processes than GPUs; use --nproc-per-node {}.</source>
      <translation>进程数多于 GPU 数，请使用 --nproc-per-node {}。</translation>
    </message>
    <message>
      <source>There is already a connection named {}.</source>
      <translation>已有名为 {} 的连接。</translation>
    </message>
    <message>
      <source>There is no anatomy {!r}; it goes under {}.</source>
      <translation>没有部位 {!r}，已归入 {}。</translation>
    </message>
    <message>
      <source>There is no connection named {}.</source>
      <translation>没有名为 {} 的连接。</translation>
    </message>
    <message>
      <source>There is no earlier model to roll back to.</source>
      <translation>没有可回退的早期模型。</translation>
    </message>
    <message>
      <source>There is no finding {!r}; choose from: {}.</source>
      <translation>没有征象 {!r}，可选：{}。</translation>
    </message>
    <message>
      <source>There is no frontal view, so expect more misses.</source>
      <translation>没有正位片，漏诊的可能性更大。</translation>
    </message>
    <message>
      <source>There is no frontal view, so the model rules out no grave finding.</source>
      <translation>没有正位片，因此模型不排除任何严重征象。</translation>
    </message>
    <message>
      <source>There is no keyring here that could keep the password. HRGR will ask for it at each start, unless HRGR_DATABASE_PASSWORD is set.</source>
      <translation>本机没有可保存密码的密钥环。除非设置 HRGR_DATABASE_PASSWORD，否则 HRGR 每次启动都会询问密码。</translation>
    </message>
    <message>
      <source>There is no model {!r}; see `hrgr models list`.</source>
      <translation>没有模型 {!r}，请用 `hrgr models list` 查看。</translation>
    </message>
    <message>
      <source>There is no study {!r}; see `hrgr list`.</source>
      <translation>没有检查 {!r}，请用 `hrgr list` 查看。</translation>
    </message>
    <message>
      <source>There is no “{}”.</source>
      <translation>“{}”这一解剖结构不存在。</translation>
    </message>
    <message>
      <source>There is not enough memory; close other programs and try again.</source>
      <translation>内存不足，请关闭其他程序后重试。</translation>
    </message>
    <message>
      <source>There is too little memory to train; close other programs.</source>
      <translation>内存不足，无法训练。请关闭其他程序。</translation>
    </message>
    <message>
      <source>These columns are not read: {}.</source>
      <translation>以下列未读取：{}。</translation>
    </message>
    <message>
      <source>This Mac has a GPU that Apple's MPS can use.</source>
      <translation>本机的 GPU 可通过 Apple MPS 使用。</translation>
    </message>
    <message>
      <source>This addendum belongs to an imported report, which is never sent. Pass it on another way, then withdraw it.</source>
      <translation>此补充报告属于导入的报告，导入的报告不会发送。请通过其他方式传达，然后撤回。</translation>
    </message>
    <message>
      <source>This build of torch has no CUDA, and Apple's MPS is not available.</source>
      <translation>所装的 PyTorch 不支持 CUDA，Apple MPS 也不可用。</translation>
    </message>
    <message>
      <source>This computer cannot listen at {}, port {}.</source>
      <translation>本机无法在 {} 的端口 {} 上监听。</translation>
    </message>
    <message>
      <source>This does not fit with “{}”</source>
      <translation>此处与“{}”矛盾</translation>
    </message>
    <message>
      <source>This model holds words that are not known as report language, and may be names: {}. Approve those that are none, or else activate the starter and fine-tune again.</source>
      <translation>此模型含有不属于已知报告用语的词语，可能是姓名：{}。请批准其中不是姓名的词语，或启用内置模型后重新微调。</translation>
    </message>
    <message>
      <source>This patient ID is also in use with another name or birth date.</source>
      <translation>此患者号还对应另一个姓名或出生日期。</translation>
    </message>
    <message>
      <source>This patient was born after the study's date, {}.</source>
      <translation>该患者的出生日期晚于检查日期 {}。</translation>
    </message>
    <message>
      <source>This report has Chinese text, and no Chinese font is installed; install one, such as Noto Sans CJK (fonts-noto-cjk), and start the app again.</source>
      <translation>此报告含有中文，但未安装中文字体。请安装 Noto Sans CJK（fonts-noto-cjk）等字体，然后重新启动本软件。</translation>
    </message>
    <message>
      <source>This report has already been signed in another window.</source>
      <translation>此报告已在另一个窗口中签发。</translation>
    </message>
    <message>
      <source>This report has been changed in another window.</source>
      <translation>此报告已在另一个窗口中被修改。</translation>
    </message>
    <message>
      <source>This report has changed in another window; open the study again.</source>
      <translation>此报告已在另一个窗口中被修改，请重新打开该检查。</translation>
    </message>
    <message>
      <source>This report has no version {}.</source>
      <translation>此报告没有第 {} 版。</translation>
    </message>
    <message>
      <source>This report is a draft, which leaves the app only as text or PDF; sign it or mark it preliminary first.</source>
      <translation>此报告还是草稿，只能导出为文本或 PDF。请先签发或提交为初步报告。</translation>
    </message>
    <message>
      <source>This report refers to a draft of another study.</source>
      <translation>此报告引用了另一个检查的草稿。</translation>
    </message>
    <message>
      <source>This sentence is in {0}, but the report's language is {1}.</source>
      <translation>本句为{0}，而报告语言为{1}。</translation>
    </message>
    <message>
      <source>This sentence mixes languages, so the checks could not read: {}.</source>
      <translation>本句混用了不同语言，以下内容未能核对：{}。</translation>
    </message>
    <message>
      <source>This study has been moved to another patient.</source>
      <translation>此检查已改归另一名患者。</translation>
    </message>
    <message>
      <source>This study has been removed.</source>
      <translation>此检查已被移除。</translation>
    </message>
    <message>
      <source>This study has changed in the meantime; look at it and try again.</source>
      <translation>此检查在此期间已有变动，请查看后重试。</translation>
    </message>
    <message>
      <source>This study has no annotations.</source>
      <translation>本检查没有标注。</translation>
    </message>
    <message>
      <source>This study has no report to export yet.</source>
      <translation>本检查还没有可导出的报告。</translation>
    </message>
    <message>
      <source>This study is not removed.</source>
      <translation>此检查未被移除。</translation>
    </message>
    <message>
      <source>This study is open at {}. Have it closed there, or take it over first.</source>
      <translation>此检查正在 {} 上打开。请先在那里关闭，或先接管。</translation>
    </message>
    <message>
      <source>Times that the report was exported, printed or copied: {}, last on {}. Recall those copies; the audit trail lists them.</source>
      <translation>此报告已导出、打印或复制 {} 次，最近一次在 {}。请追回这些副本，详见审计记录。</translation>
    </message>
    <message>
      <source>To receive over TLS, this station needs a certificate.</source>
      <translation>通过 TLS 接收需要为本工作站配置证书。</translation>
    </message>
    <message>
      <source>Too few reports to tell the two apart: {} corrections in 100 words, against {}.</source>
      <translation>报告太少，无法区分两个模型：新模型每百词修改 {} 处，原模型为 {} 处。</translation>
    </message>
    <message>
      <source>Too few reports to tell: detection has changed, but the held-out reports have only {} findings, and it takes {}.</source>
      <translation>报告太少，无法判断：征象识别已有调整，但留出的报告中只有 {} 处征象，至少需要 {} 处。</translation>
    </message>
    <message>
      <source>Too few reports to tell: it takes those of {} held-out patients, and there were {}.</source>
      <translation>报告太少，无法判断：需要 {} 名留出患者的报告，现有 {} 名。</translation>
    </message>
    <message>
      <source>Too many open files</source>
      <translation>打开的文件过多</translation>
    </message>
    <message>
      <source>Undone: {}</source>
      <translation>已撤销：{}</translation>
    </message>
    <message>
      <source>Unpacking</source>
      <translation>正在解压</translation>
    </message>
    <message>
      <source>Unpacking was stopped.</source>
      <translation>解压已停止。</translation>
    </message>
    <message>
      <source>Wordings can only go to a group that is in use, in their language.</source>
      <translation>表述只能移入使用中且语言相同的模板组。</translation>
    </message>
    <message>
      <source>Words to correct, in 100</source>
      <translation>每百词需修改的词数</translation>
    </message>
    <message>
      <source>Write the birth date year first, as in 1950-12-31.</source>
      <translation>出生日期请按年月日填写，如 1950-12-31。</translation>
    </message>
    <message>
      <source>Write the name as Family, Given, without ^ or =.</source>
      <translation>姓名请写作“姓, 名”，不要含 ^ 或 =。</translation>
    </message>
    <message>
      <source>a SOP Instance UID in its study is also on another image; nothing was merged</source>
      <translation>该检查中有 SOP 实例 UID 与另一幅图像相同，未作合并</translation>
    </message>
    <message>
      <source>a group of its own again</source>
      <translation>恢复为独立的模板组</translation>
    </message>
    <message>
      <source>a report from outside and the images of its study name different patients, so the report is not shown</source>
      <translation>外来报告与该检查图像的患者不一致，因此不显示该报告</translation>
    </message>
    <message>
      <source>a row is longer than the limit of {} characters</source>
      <translation>有一行超过 {} 个字符的上限</translation>
    </message>
    <message>
      <source>active tuberculosis</source>
      <translation>活动性结核</translation>
    </message>
    <message>
      <source>acute aortic disease</source>
      <translation>急性主动脉病变</translation>
    </message>
    <message>
      <source>an archive inside another is not opened; unpack the outer one first</source>
      <translation>不会打开压缩包中的压缩包，请先解压外层</translation>
    </message>
    <message>
      <source>an image of the study {} was rejected after its report was signed; check the report, and add an addendum</source>
      <translation>检查 {} 的一幅图像在报告签署后被作废；请复核报告并添加补充报告</translation>
    </message>
    <message>
      <source>an image of the study {} was rejected, and is set aside</source>
      <translation>检查 {} 的一幅图像已被作废，不再显示</translation>
    </message>
    <message>
      <source>anatomy: {}</source>
      <translation>部位：{}</translation>
    </message>
    <message>
      <source>another download is writing to this folder</source>
      <translation>另一个下载任务正在写入此文件夹</translation>
    </message>
    <message>
      <source>another report has the same id, but other contents</source>
      <translation>另一份报告的编号与此相同，但内容不同</translation>
    </message>
    <message>
      <source>another run is training this model</source>
      <translation>另一个任务正在训练此模型</translation>
    </message>
    <message>
      <source>another study has its accession number, so their reports are held until someone checks</source>
      <translation>另有一项检查使用了相同的检查号，两者的报告须经核对才会发送</translation>
    </message>
    <message>
      <source>another study of this patient has its Study Instance UID; nothing was merged</source>
      <translation>其检查实例 UID 同时被该患者的另一项检查使用，未作合并</translation>
    </message>
    <message>
      <source>cannot be used. {}</source>
      <translation>无法使用。{}</translation>
    </message>
    <message>
      <source>cardiac tamponade</source>
      <translation>心包填塞</translation>
    </message>
    <message>
      <source>certainty</source>
      <translation>确定程度</translation>
    </message>
    <message>
      <source>close HRGR, then go back to the backup of {time} with: hrgr restore "{backup}" --workspace "{workspace}"</source>
      <translation>请关闭 HRGR，再用此命令恢复到 {time} 的备份：hrgr restore "{backup}" --workspace "{workspace}"</translation>
    </message>
    <message>
      <source>default rank: {}</source>
      <translation>默认顺位：{}</translation>
    </message>
    <message>
      <source>denies</source>
      <translation>否定</translation>
    </message>
    <message>
      <source>every process must be given the same data and settings, and see this folder</source>
      <translation>每个进程都必须使用相同的数据和设置，并能访问此文件夹</translation>
    </message>
    <message>
      <source>excluded</source>
      <translation>已排除</translation>
    </message>
    <message>
      <source>files on this disc that are not DICOM, such as its viewer and web pages: {}</source>
      <translation>光盘中有 {} 个非 DICOM 文件（如自带的浏览器和网页）</translation>
    </message>
    <message>
      <source>free abdominal air</source>
      <translation>腹腔游离气体</translation>
    </message>
    <message>
      <source>frequency: {}</source>
      <translation>频次：{}</translation>
    </message>
    <message>
      <source>has a box that is not four numbers</source>
      <translation>的方框不是四个数字</translation>
    </message>
    <message>
      <source>has a header but no studies</source>
      <translation>只有表头，没有检查</translation>
    </message>
    <message>
      <source>has more than the limit of {} million cells</source>
      <translation>单元格超过 {} 百万个的上限</translation>
    </message>
    <message>
      <source>has more than the limit of {} rows</source>
      <translation>超过 {} 行的上限</translation>
    </message>
    <message>
      <source>has no header row with the columns {}</source>
      <translation>没有包含以下列的表头：{}</translation>
    </message>
    <message>
      <source>has no {}</source>
      <translation>缺少 {}</translation>
    </message>
    <message>
      <source>has the label {}, which is not one of ChestX-ray8's</source>
      <translation>的标签 {} 不属于 ChestX-ray8</translation>
    </message>
    <message>
      <source>has the same {} as row {}, but other contents</source>
      <translation>的 {} 与第 {} 行相同，但内容不同</translation>
    </message>
    <message>
      <source>has the split {}; use train, val or test</source>
      <translation>的划分为 {}，请使用 train、val 或 test</translation>
    </message>
    <message>
      <source>has the spreadsheet error {} under {}; put the text back</source>
      <translation>的 {1} 列为电子表格错误值 {0}，请恢复原文字</translation>
    </message>
    <message>
      <source>has the {} {!r}, but row {} gives the same group {!r}</source>
      <translation>的 {} 为 {!r}，但第 {} 行中同一模板组为 {!r}</translation>
    </message>
    <message>
      <source>has the {} {}, which a spreadsheet has rounded; export the table again, with that column as text</source>
      <translation>的 {} 为 {}，已被电子表格舍入；请将该列设为文本后重新导出</translation>
    </message>
    <message>
      <source>has the {} {}, which is not a whole number</source>
      <translation>的 {} 为 {}，不是整数</translation>
    </message>
    <message>
      <source>has {!r} under {}; write yes or no</source>
      <translation>在 {1} 列中为 {0!r}，请填写 yes 或 no</translation>
    </message>
    <message>
      <source>holds more than the limit of {} million values</source>
      <translation>所含的值超过 {} 百万个的上限</translation>
    </message>
    <message>
      <source>holds more than the limit of {} wordings</source>
      <translation>所含表述超过 {} 条的上限</translation>
    </message>
    <message>
      <source>holds no collection of a known layout; for a collection of your own, name its CSV file</source>
      <translation>不含已知格式的数据集；如为自有数据集，请指定其 CSV 文件</translation>
    </message>
    <message>
      <source>holds no templates</source>
      <translation>不含任何模板</translation>
    </message>
    <message>
      <source>holds none of Open-i's reports</source>
      <translation>不含 Open-i 的报告</translation>
    </message>
    <message>
      <source>holds {}, as a spreadsheet took its text for a formula; type it again</source>
      <translation>的内容为 {}，原文字被电子表格当成了公式，请重新输入</translation>
    </message>
    <message>
      <source>in another language</source>
      <translation>语言不同</translation>
    </message>
    <message>
      <source>is a file, and a workspace is a folder</source>
      <translation>这是文件，而工作区应为文件夹</translation>
    </message>
    <message>
      <source>is a formatted document; save it as plain text</source>
      <translation>是带格式的文档，请另存为纯文本</translation>
    </message>
    <message>
      <source>is a workbook or an archive, not text; save it as CSV UTF-8</source>
      <translation>是工作簿或压缩包，不是文本；请另存为 CSV UTF-8</translation>
    </message>
    <message>
      <source>is damaged or is not JSON, at line {}, column {}</source>
      <translation>已损坏或不是 JSON（第 {} 行，第 {} 列）</translation>
    </message>
    <message>
      <source>is damaged or is not XML, at line {}</source>
      <translation>已损坏或不是 XML（第 {} 行）</translation>
    </message>
    <message>
      <source>is damaged or is not text: line {} holds a zero byte</source>
      <translation>已损坏或不是文本：第 {} 行含有空字节</translation>
    </message>
    <message>
      <source>is damaged, has a password, or is not an xlsx workbook; save it again as xlsx</source>
      <translation>已损坏、设有密码或不是 xlsx 工作簿，请重新另存为 xlsx</translation>
    </message>
    <message>
      <source>is damaged, or is nested too deeply to be read</source>
      <translation>已损坏，或嵌套过深无法读取</translation>
    </message>
    <message>
      <source>is damaged, or is not text in a known encoding; save it as UTF-8</source>
      <translation>已损坏，或不是已知编码的文本；请另存为 UTF-8</translation>
    </message>
    <message>
      <source>is empty</source>
      <translation>内容为空</translation>
    </message>
    <message>
      <source>is from a newer version of the app; update the app</source>
      <translation>来自更新版本的软件，请先升级</translation>
    </message>
    <message>
      <source>is larger than {} MB</source>
      <translation>超过 {} MB</translation>
    </message>
    <message>
      <source>is nested too deeply, or holds too long a number</source>
      <translation>嵌套过深，或含有过长的数字</translation>
    </message>
    <message>
      <source>is no template library with a list "templates" ({})</source>
      <translation>不是含有 "templates" 列表的模板库（{}）</translation>
    </message>
    <message>
      <source>is not R2Gen's annotation file, with lists train, val and test</source>
      <translation>不是含有 train、val 和 test 列表的 R2Gen 标注文件</translation>
    </message>
    <message>
      <source>is not one of Open-i's reports: it has no uId</source>
      <translation>缺少 uId，不是 Open-i 的报告</translation>
    </message>
    <message>
      <source>it already exists, and a model is never written over anything</source>
      <translation>该位置已存在，保存模型时不会覆盖任何内容</translation>
    </message>
    <message>
      <source>it did not arrive from the PACS; retrieve the study again</source>
      <translation>未从 PACS 收到，请重新调取该检查</translation>
    </message>
    <message>
      <source>it differs from the model {} kept here</source>
      <translation>与本工作区保存的模型 {} 不一致</translation>
    </message>
    <message>
      <source>it holds several tables of studies; unpack it, then name one of them</source>
      <translation>其中有多个检查数据表，请先解压，再指定其中一个</translation>
    </message>
    <message>
      <source>it is a raw or dual-energy image</source>
      <translation>这是原始图像或双能图像</translation>
    </message>
    <message>
      <source>it is damaged; delete it, and run this again</source>
      <translation>文件已损坏，请删除后重新运行</translation>
    </message>
    <message>
      <source>it is here already, with these images, under another patient; move or remove it</source>
      <translation>它连同这些图像已登记在另一位患者名下；请先转移或移除</translation>
    </message>
    <message>
      <source>it is not a picture of masks</source>
      <translation>这不是掩膜图片</translation>
    </message>
    <message>
      <source>it is not in the backup that was restored; import it again</source>
      <translation>所还原的备份中没有此图像；请重新导入</translation>
    </message>
    <message>
      <source>it lies deeper than the limit of {} folders</source>
      <translation>所在文件夹的层级超过 {} 层的上限</translation>
    </message>
    <message>
      <source>it names a file outside its folder, which was not opened: {}</source>
      <translation>其中引用了所在文件夹以外的文件，未予打开：{}</translation>
    </message>
    <message>
      <source>it names a picture by something other than its id</source>
      <translation>其中有图片不是用编号引用的</translation>
    </message>
    <message>
      <source>it takes another {} MB, and the disk has {} MB to spare</source>
      <translation>还需要 {} MB，而磁盘可用空间为 {} MB</translation>
    </message>
    <message>
      <source>it was moved to another patient, and its row still has the patient {}</source>
      <translation>它已转到另一位患者名下，而该行的患者仍是 {}</translation>
    </message>
    <message>
      <source>it was removed here; bring it back first</source>
      <translation>它已在此处移除；请先恢复</translation>
    </message>
    <message>
      <source>its DICOM files name different patients</source>
      <translation>其 DICOM 文件属于不同的患者</translation>
    </message>
    <message>
      <source>its Study Instance UID is also in use for another patient; nothing was merged</source>
      <translation>其检查实例 UID 同时被另一名患者使用，未作合并</translation>
    </message>
    <message>
      <source>its XML declares entities of its own, which are not read</source>
      <translation>XML 中声明了自定义实体，不予读取</translation>
    </message>
    <message>
      <source>its XML is nested deeper than the limit of {} levels</source>
      <translation>XML 嵌套超过 {} 层的上限</translation>
    </message>
    <message>
      <source>its compression is not supported; unpack the archive, then name its folder</source>
      <translation>不支持其压缩方式，请先解压，再导入解压后的文件夹</translation>
    </message>
    <message>
      <source>its compression, {}, is not supported</source>
      <translation>不支持其压缩格式（{}）</translation>
    </message>
    <message>
      <source>its header is too damaged to be written again</source>
      <translation>文件头损坏严重，无法重新写出</translation>
    </message>
    <message>
      <source>its name cannot be used on this system</source>
      <translation>其名称在本系统上不可用</translation>
    </message>
    <message>
      <source>its name leads outside the archive</source>
      <translation>其路径指向压缩包之外</translation>
    </message>
    <message>
      <source>its patient ID is also in use with another name or birth date; nothing was merged</source>
      <translation>其患者号同时对应另一个姓名或出生日期，未作合并</translation>
    </message>
    <message>
      <source>its row has the patient {ours}, and {file} has the patient ID {theirs}</source>
      <translation>该行的患者是 {ours}，而 {file} 的患者号是 {theirs}</translation>
    </message>
    <message>
      <source>its row has the study {ours}, and {file} has the accession number {theirs}</source>
      <translation>该行的检查是 {ours}，而 {file} 的检查号是 {theirs}</translation>
    </message>
    <message>
      <source>its sequences are nested deeper than the limit of {} levels</source>
      <translation>序列嵌套超过 {} 层的上限</translation>
    </message>
    <message>
      <source>its study was moved to another patient, and stays there</source>
      <translation>所属检查已改归另一名患者，仍保留在该患者名下</translation>
    </message>
    <message>
      <source>its study was removed, and stays so until it is brought back</source>
      <translation>所属检查已被移除，恢复之前保持移除状态</translation>
    </message>
    <message>
      <source>its {} is longer than the limit of {} kB</source>
      <translation>其中的 {} 超过 {} kB 的上限</translation>
    </message>
    <message>
      <source>its {} is over the limit of {} MB</source>
      <translation>其中的 {} 超过 {} MB 的上限</translation>
    </message>
    <message>
      <source>its {} list cannot be used ({})</source>
      <translation>其中的 {} 列表无法使用（{}）</translation>
    </message>
    <message>
      <source>kept out of drafts</source>
      <translation>不用于草稿</translation>
    </message>
    <message>
      <source>language: {}</source>
      <translation>语言：{}</translation>
    </message>
    <message>
      <source>leading wording: {}</source>
      <translation>首选表述：{}</translation>
    </message>
    <message>
      <source>left to the model</source>
      <translation>由模型决定</translation>
    </message>
    <message>
      <source>line {}</source>
      <translation>第 {} 行</translation>
    </message>
    <message>
      <source>line {} has several columns; put a header above them that names one of them text</source>
      <translation>第 {} 行有多列，请添加表头，并将其中一列命名为 text</translation>
    </message>
    <message>
      <source>line {} is not valid JSON ({})</source>
      <translation>第 {} 行不是有效的 JSON（{}）</translation>
    </message>
    <message>
      <source>line {} is not {} text; save it as UTF-8</source>
      <translation>第 {} 行不是 {} 编码的文本，请另存为 UTF-8</translation>
    </message>
    <message>
      <source>meaning</source>
      <translation>含义</translation>
    </message>
    <message>
      <source>merged into another group</source>
      <translation>已并入其他模板组</translation>
    </message>
    <message>
      <source>misplaced tube or line</source>
      <translation>管路位置异常</translation>
    </message>
    <message>
      <source>names a film that has no picture in the folder masks</source>
      <translation>所列的胸片在 masks 文件夹中没有图片</translation>
    </message>
    <message>
      <source>negation</source>
      <translation>肯定与否定</translation>
    </message>
    <message>
      <source>none</source>
      <translation>无</translation>
    </message>
    <message>
      <source>not given</source>
      <translation>未说明</translation>
    </message>
    <message>
      <source>of a child</source>
      <translation>儿童患者</translation>
    </message>
    <message>
      <source>one of its objects has the same key twice</source>
      <translation>其中有对象含有重复的键</translation>
    </message>
    <message>
      <source>open to drafts</source>
      <translation>可用于草稿</translation>
    </message>
    <message>
      <source>permission to read the file is denied</source>
      <translation>没有读取该文件的权限</translation>
    </message>
    <message>
      <source>pneumomediastinum</source>
      <translation>纵隔气肿</translation>
    </message>
    <message>
      <source>pneumothorax</source>
      <translation>气胸</translation>
    </message>
    <message>
      <source>possible cancer</source>
      <translation>疑似恶性肿瘤</translation>
    </message>
    <message>
      <source>pulmonary embolism</source>
      <translation>肺栓塞</translation>
    </message>
    <message>
      <source>restored</source>
      <translation>已恢复</translation>
    </message>
    <message>
      <source>retired</source>
      <translation>已停用</translation>
    </message>
    <message>
      <source>row {}</source>
      <translation>第 {} 行</translation>
    </message>
    <message>
      <source>row {} has a quotation mark that does not close at the end of its cell</source>
      <translation>第 {} 行有引号未在单元格末尾闭合</translation>
    </message>
    <message>
      <source>row {} has a quotation mark that does not close, or a cell over the limit of {} characters</source>
      <translation>第 {} 行有未闭合的引号，或有单元格超过 {} 个字符的上限</translation>
    </message>
    <message>
      <source>row {} has {} cells under {} columns; put quotation marks around text that holds {!r}</source>
      <translation>第 {} 行有 {} 个单元格，而表头为 {} 列；请给含有 {!r} 的文字加上引号</translation>
    </message>
    <message>
      <source>row {} names the column "{}" twice</source>
      <translation>第 {} 行中列名“{}”出现了两次</translation>
    </message>
    <message>
      <source>row {} {}</source>
      <translation>第 {} 行{}</translation>
    </message>
    <message>
      <source>ruptured organ</source>
      <translation>脏器破裂</translation>
    </message>
    <message>
      <source>severity</source>
      <translation>严重程度</translation>
    </message>
    <message>
      <source>shortcut: {}</source>
      <translation>快捷码：{}</translation>
    </message>
    <message>
      <source>side</source>
      <translation>侧别</translation>
    </message>
    <message>
      <source>signed by someone else</source>
      <translation>他人签发</translation>
    </message>
    <message>
      <source>something is there already; name a new or empty folder</source>
      <translation>该位置已有内容，请指定新的或空的文件夹</translation>
    </message>
    <message>
      <source>states</source>
      <translation>肯定</translation>
    </message>
    <message>
      <source>study {study} was not imported, because {cause}</source>
      <translation>未导入检查 {study}，因为{cause}</translation>
    </message>
    <message>
      <source>study {} names an image outside the archive, which was not opened</source>
      <translation>检查 {} 引用了压缩包以外的图像，未予打开</translation>
    </message>
    <message>
      <source>suspects</source>
      <translation>怀疑</translation>
    </message>
    <message>
      <source>template {}</source>
      <translation>第 {} 个模板</translation>
    </message>
    <message>
      <source>templates are exported to a name that ends in .csv or .json</source>
      <translation>导出模板的文件名须以 .csv 或 .json 结尾</translation>
    </message>
    <message>
      <source>the archive does not hold exactly one model</source>
      <translation>压缩包中应当有且只有一个模型</translation>
    </message>
    <message>
      <source>the archive has a password; unpack it with that, then name its folder</source>
      <translation>压缩包设有密码，请先解压，再导入解压后的文件夹</translation>
    </message>
    <message>
      <source>the archive has two files of this name, so a report could get the wrong one</source>
      <translation>压缩包中有两个同名文件，报告可能对应到错误的图像</translation>
    </message>
    <message>
      <source>the archive holds more than the limit of {} files</source>
      <translation>压缩包中的文件超过 {} 个的上限</translation>
    </message>
    <message>
      <source>the archive is damaged or cut short; copy or download it again</source>
      <translation>压缩包已损坏或不完整，请重新复制或下载</translation>
    </message>
    <message>
      <source>the archive is encrypted, or packed in an unusual way</source>
      <translation>压缩包已加密，或使用了不常见的压缩方式</translation>
    </message>
    <message>
      <source>the archive unpacks to more than the limit of {} GB</source>
      <translation>压缩包解压后超过 {} GB 的上限</translation>
    </message>
    <message>
      <source>the archive unpacks to more than the limit of {} times its size</source>
      <translation>压缩包解压后超过原大小 {} 倍的上限</translation>
    </message>
    <message>
      <source>the backup did not read back whole; check this disk</source>
      <translation>备份未能完整读回，请检查此磁盘</translation>
    </message>
    <message>
      <source>the connection dropped</source>
      <translation>连接中断</translation>
    </message>
    <message>
      <source>the copy lacks missing or damaged files ({}); run `hrgr check`</source>
      <translation>副本中缺少已丢失或损坏的文件（{}），请运行 `hrgr check`</translation>
    </message>
    <message>
      <source>the copy that was here is missing; connect its disk, or create this folder to begin a new copy</source>
      <translation>原先在此处的副本不见了；请连接其磁盘，或新建此文件夹以开始新的副本</translation>
    </message>
    <message>
      <source>the database cannot be opened; check the folder's permissions</source>
      <translation>无法打开数据库，请检查文件夹权限</translation>
    </message>
    <message>
      <source>the database is damaged, so it was not backed up; {}</source>
      <translation>数据库已损坏，因此未备份；{}</translation>
    </message>
    <message>
      <source>the database is damaged; {}</source>
      <translation>数据库已损坏；{}</translation>
    </message>
    <message>
      <source>the database is locked by another program; close that and try again</source>
      <translation>数据库被其他程序锁定，请关闭该程序后重试</translation>
    </message>
    <message>
      <source>the database is missing or empty; {}</source>
      <translation>数据库缺失或为空；{}</translation>
    </message>
    <message>
      <source>the database is read-only; allow writing to its folder and to the files in it</source>
      <translation>数据库为只读，请为其文件夹及其中的文件开放写入权限</translation>
    </message>
    <message>
      <source>the database refused the operation ({}); run `hrgr check`</source>
      <translation>数据库拒绝了此操作（{}），请运行 `hrgr check`</translation>
    </message>
    <message>
      <source>the database was replaced while it was open; close HRGR and run `hrgr check`</source>
      <translation>数据库在打开期间被替换，请关闭 HRGR 并运行 `hrgr check`</translation>
    </message>
    <message>
      <source>the disc's index names it, but it is missing</source>
      <translation>光盘索引中列有此文件，但文件缺失</translation>
    </message>
    <message>
      <source>the disk is full; free some space and try again</source>
      <translation>磁盘已满，请释放空间后重试</translation>
    </message>
    <message>
      <source>the disk is nearly full, with {free:,} MB free where {needed:,} MB are needed; free some space</source>
      <translation>磁盘将满，可用 {free:,} MB，需要 {needed:,} MB，请释放一些空间</translation>
    </message>
    <message>
      <source>the disk reported an error; check that it is connected and not full</source>
      <translation>磁盘报告错误，请检查磁盘是否已连接、是否已满</translation>
    </message>
    <message>
      <source>the disk that belongs here is not mounted; connect it</source>
      <translation>应挂载于此的磁盘尚未挂载；请连接该磁盘</translation>
    </message>
    <message>
      <source>the file cannot be read</source>
      <translation>无法读取文件</translation>
    </message>
    <message>
      <source>the file cannot be read ({})</source>
      <translation>无法读取文件（{}）</translation>
    </message>
    <message>
      <source>the file cannot be written ({})</source>
      <translation>无法写入文件（{}）</translation>
    </message>
    <message>
      <source>the file has changed on the server</source>
      <translation>服务器上的文件已改变</translation>
    </message>
    <message>
      <source>the file has no pixel data</source>
      <translation>文件中没有像素数据</translation>
    </message>
    <message>
      <source>the file holds more than the limit of {} DICOM elements</source>
      <translation>文件中的 DICOM 数据元素超过 {} 个的上限</translation>
    </message>
    <message>
      <source>the file holds more than the limit of {} MB</source>
      <translation>文件内容超过 {} MB 的上限</translation>
    </message>
    <message>
      <source>the file is damaged (its version is not valid)</source>
      <translation>文件已损坏（版本号无效）</translation>
    </message>
    <message>
      <source>the file is damaged ({})</source>
      <translation>文件已损坏（{}）</translation>
    </message>
    <message>
      <source>the file is damaged; get another copy of the model</source>
      <translation>文件已损坏，请重新获取此模型</translation>
    </message>
    <message>
      <source>the file is damaged; install HRGR again</source>
      <translation>文件已损坏，请重新安装 HRGR</translation>
    </message>
    <message>
      <source>the file is damaged; start a new run</source>
      <translation>文件已损坏，请重新开始训练</translation>
    </message>
    <message>
      <source>the file is empty</source>
      <translation>文件为空</translation>
    </message>
    <message>
      <source>the findings named</source>
      <translation>所述征象</translation>
    </message>
    <message>
      <source>the folder cannot be written ({})</source>
      <translation>无法写入文件夹（{}）</translation>
    </message>
    <message>
      <source>the header in row {} has no column named {}</source>
      <translation>第 {} 行的表头中没有 {} 列</translation>
    </message>
    <message>
      <source>the header is damaged or cut short</source>
      <translation>文件头已损坏或不完整</translation>
    </message>
    <message>
      <source>the id {} is empty, or is used twice with other contents or splits</source>
      <translation>编号 {} 为空，或重复出现且内容或划分不同</translation>
    </message>
    <message>
      <source>the image has more than the limit of {} frames</source>
      <translation>图像超过 {} 帧的上限</translation>
    </message>
    <message>
      <source>the image has {} frames, over the limit of {}</source>
      <translation>图像有 {} 帧，超过 {} 帧的上限</translation>
    </message>
    <message>
      <source>the image is over the limit of {} megapixels</source>
      <translation>图像超过 {} 百万像素的上限</translation>
    </message>
    <message>
      <source>the image is {} x {} pixels, over the limit of {} megapixels</source>
      <translation>图像为 {} × {} 像素，超过 {} 百万像素的上限</translation>
    </message>
    <message>
      <source>the key object note is damaged or cut short</source>
      <translation>关键对象文档已损坏或不完整</translation>
    </message>
    <message>
      <source>the modality LUT is damaged</source>
      <translation>模态查找表（LUT）已损坏</translation>
    </message>
    <message>
      <source>the model does not load and draft with this version of HRGR</source>
      <translation>该模型无法在此版本的 HRGR 中加载并生成草稿</translation>
    </message>
    <message>
      <source>the model's files do not fit its {}</source>
      <translation>模型文件与其 {} 不符</translation>
    </message>
    <message>
      <source>the order</source>
      <translation>部位顺序</translation>
    </message>
    <message>
      <source>the pixel data is damaged or cut short</source>
      <translation>像素数据已损坏或不完整</translation>
    </message>
    <message>
      <source>the report is damaged or cut short</source>
      <translation>报告已损坏或不完整</translation>
    </message>
    <message>
      <source>the report of study {} is longer than the limit of {} characters</source>
      <translation>检查 {} 的报告超过 {} 个字符的上限</translation>
    </message>
    <message>
      <source>the run's files are damaged; start a new run</source>
      <translation>本次训练的文件已损坏，请重新开始训练</translation>
    </message>
    <message>
      <source>the server answered {}</source>
      <translation>服务器返回 {}</translation>
    </message>
    <message>
      <source>the server cannot be reached</source>
      <translation>无法连接服务器</translation>
    </message>
    <message>
      <source>the server sends more than any collection</source>
      <translation>服务器发送的数据量超出了任何数据集的大小</translation>
    </message>
    <message>
      <source>the server's certificate is not trusted</source>
      <translation>服务器的证书不受信任</translation>
    </message>
    <message>
      <source>the shared folder is not there; check that it is connected</source>
      <translation>找不到共享文件夹，请检查是否已连接</translation>
    </message>
    <message>
      <source>the shared workspace that was here is missing; check that its folder is connected, or delete {} to begin another here</source>
      <translation>原先在此处的共享工作区不见了；请检查其文件夹是否已连接，或删除 {} 以在此新建工作区</translation>
    </message>
    <message>
      <source>the sheets {} and {} each hold a table; keep only one</source>
      <translation>工作表 {} 和 {} 都含有数据表，请只保留一个</translation>
    </message>
    <message>
      <source>the study {} had been removed, and is back because a new image of it arrived</source>
      <translation>检查 {} 曾被移除，因收到其新图像而已恢复</translation>
    </message>
    <message>
      <source>the suggestion {}</source>
      <translation>建议{}</translation>
    </message>
    <message>
      <source>the workspace holds no backup, so close HRGR and restore one that was kept elsewhere with: hrgr restore FOLDER --workspace "{}"</source>
      <translation>工作区中没有备份，请关闭 HRGR，再用此命令恢复保存在别处的备份：hrgr restore 文件夹 --workspace "{}"</translation>
    </message>
    <message>
      <source>the workspace is no longer there; connect its disk, or put its folder back</source>
      <translation>工作区已不在原处，请连接其所在磁盘，或将其文件夹放回原处</translation>
    </message>
    <message>
      <source>the workspace needs an update and is unchanged, because it could not be backed up here first ({}); put that right, and start again</source>
      <translation>工作区需要升级，但无法先在此处备份（{}），因此未作改动。请解决后重新启动</translation>
    </message>
    <message>
      <source>the workspace's copy has changed since it was imported; import the original again</source>
      <translation>工作区中的副本在导入后已被改动，请重新导入原文件</translation>
    </message>
    <message>
      <source>the workspace's copy is missing; import the original again</source>
      <translation>工作区中的副本已丢失，请重新导入原文件</translation>
    </message>
    <message>
      <source>there are no files to import in this archive</source>
      <translation>此压缩包中没有可导入的文件</translation>
    </message>
    <message>
      <source>there are no files to import in this folder</source>
      <translation>此文件夹中没有可导入的文件</translation>
    </message>
    <message>
      <source>there is no frame {}, the last being {}</source>
      <translation>没有第 {} 帧，最后一帧为第 {} 帧</translation>
    </message>
    <message>
      <source>there is no such file</source>
      <translation>文件不存在</translation>
    </message>
    <message>
      <source>there is no such file or folder</source>
      <translation>文件或文件夹不存在</translation>
    </message>
    <message>
      <source>there is no such folder; connect its disk, or create the folder first</source>
      <translation>没有此文件夹；请连接其磁盘，或先新建该文件夹</translation>
    </message>
    <message>
      <source>there is no workspace here yet; import and sign reports first</source>
      <translation>此处还没有工作区，请先导入检查并签发报告</translation>
    </message>
    <message>
      <source>there is not enough memory to read the file</source>
      <translation>内存不足，无法读取文件</translation>
    </message>
    <message>
      <source>this cannot be read as certificates in PEM form</source>
      <translation>无法作为 PEM 格式的证书读取</translation>
    </message>
    <message>
      <source>this checkpoint is damaged; delete it to repeat its stage.</source>
      <translation>此检查点已损坏，删除后可重做该阶段。</translation>
    </message>
    <message>
      <source>this file has a password; unpack the archive with that, then name its folder</source>
      <translation>此文件设有密码，请先解压压缩包，再导入解压后的文件夹</translation>
    </message>
    <message>
      <source>this file is damaged</source>
      <translation>此文件已损坏</translation>
    </message>
    <message>
      <source>this file is damaged in the archive</source>
      <translation>压缩包中的此文件已损坏</translation>
    </message>
    <message>
      <source>this file is damaged, or is not a workspace's database; {}</source>
      <translation>此文件已损坏，或不是工作区的数据库；{}</translation>
    </message>
    <message>
      <source>this holds a workspace; choose another folder</source>
      <translation>此处已有一个工作区，请选择其他文件夹</translation>
    </message>
    <message>
      <source>this is a DICOM {}, not an image</source>
      <translation>这是 DICOM 对象（{}），不是图像</translation>
    </message>
    <message>
      <source>this is a DICOMDIR index, not an image</source>
      <translation>这是 DICOMDIR 索引，不是图像</translation>
    </message>
    <message>
      <source>this is a file, and a complete copy is a folder</source>
      <translation>这是文件，而完整副本须为文件夹</translation>
    </message>
    <message>
      <source>this is a link or a device, not a file</source>
      <translation>这是链接或设备，不是文件</translation>
    </message>
    <message>
      <source>this is a vendor's private DICOM object, not an image</source>
      <translation>这是厂商私有的 DICOM 对象，不是图像</translation>
    </message>
    <message>
      <source>this is inside the workspace; choose a place outside it</source>
      <translation>此位置在工作区内，请选择工作区以外的位置</translation>
    </message>
    <message>
      <source>this is inside the workspace; choose another folder</source>
      <translation>此位置在工作区内部，请选择其他文件夹</translation>
    </message>
    <message>
      <source>this is inside the workspace; export to another folder</source>
      <translation>此位置在工作区内，请导出到其他文件夹</translation>
    </message>
    <message>
      <source>this is not a DICOM, PNG, JPEG or TIFF file</source>
      <translation>不是 DICOM、PNG、JPEG 或 TIFF 文件</translation>
    </message>
    <message>
      <source>this is not a file</source>
      <translation>这不是文件</translation>
    </message>
    <message>
      <source>this is not a file; name a file to write</source>
      <translation>这不是文件，请指定要写入的文件</translation>
    </message>
    <message>
      <source>this is not a model folder, as it has no {}</source>
      <translation>缺少 {}，不是模型文件夹</translation>
    </message>
    <message>
      <source>this is not a model's zip file, or it is damaged</source>
      <translation>不是模型的 ZIP 文件，或文件已损坏</translation>
    </message>
    <message>
      <source>this is not a whole model, as it has no {}</source>
      <translation>缺少 {}，模型不完整</translation>
    </message>
    <message>
      <source>this is not the shared folder that this station joined</source>
      <translation>这不是本工作站加入时使用的共享文件夹</translation>
    </message>
    <message>
      <source>this is not this workspace's copy; choose another folder</source>
      <translation>这不是本工作区的副本，请选择其他文件夹</translation>
    </message>
    <message>
      <source>this model is from a newer version of the app; update the app</source>
      <translation>此模型来自更新版本的软件，请先升级</translation>
    </message>
    <message>
      <source>this needs to be a PEM certificate, with its own key and no password</source>
      <translation>需要 PEM 格式的证书，带有配对的私钥且不设密码</translation>
    </message>
    <message>
      <source>this rejection note does not say which images it rejects</source>
      <translation>此作废通知未指明作废哪些图像</translation>
    </message>
    <message>
      <source>this structured report holds no text</source>
      <translation>此结构化报告中没有文字</translation>
    </message>
    <message>
      <source>this structured report names no study</source>
      <translation>此结构化报告未指明所属检查</translation>
    </message>
    <message>
      <source>this view arrived after its study's report was written</source>
      <translation>此图像在该检查的报告书写之后才收到</translation>
    </message>
    <message>
      <source>this view is missing</source>
      <translation>此图像缺失</translation>
    </message>
    <message>
      <source>this workspace has moved to a database server; close HRGR and start it again</source>
      <translation>此工作区已迁移到数据库服务器，请关闭 HRGR 后重新启动</translation>
    </message>
    <message>
      <source>this workspace is being restored; try again when that has finished</source>
      <translation>此工作区正在从备份恢复，请在完成后重试</translation>
    </message>
    <message>
      <source>this workspace is not on a database server</source>
      <translation>此工作区不在数据库服务器上</translation>
    </message>
    <message>
      <source>this workspace is open on the computer {computer}, and a second one would damage it; close HRGR there or, if it is not running, delete {file}</source>
      <translation>此工作区已在计算机 {computer} 上打开，再用另一台打开会使其损坏；请在那里关闭 HRGR，若其并未运行，请删除 {file}</translation>
    </message>
    <message>
      <source>this workspace was made by a newer version of HRGR; update HRGR</source>
      <translation>此工作区由更新版本的 HRGR 创建，请升级 HRGR</translation>
    </message>
    <message>
      <source>unpacking it takes at least {} MB, and the disk has {} MB to spare</source>
      <translation>解压至少需要 {} MB，而磁盘可用空间为 {} MB</translation>
    </message>
    <message>
      <source>unpacks to more than {} MB</source>
      <translation>解压后超过 {} MB</translation>
    </message>
    <message>
      <source>what the server sent is not a sound archive; run the command again</source>
      <translation>服务器发来的压缩包已损坏，请重新运行该命令</translation>
    </message>
    <message>
      <source>with a missing view</source>
      <translation>图像缺失</translation>
    </message>
    <message>
      <source>with a view that arrived after signing</source>
      <translation>签发后又收到图像</translation>
    </message>
    <message>
      <source>with an addendum</source>
      <translation>有补充报告</translation>
    </message>
    <message>
      <source>with an unreadable image</source>
      <translation>图像无法读取</translation>
    </message>
    <message>
      <source>with findings that the model cannot read, as in another language</source>
      <translation>模型无法读懂影像所见（如语言不同）</translation>
    </message>
    <message>
      <source>without a chest radiograph</source>
      <translation>无胸片</translation>
    </message>
    <message>
      <source>without findings</source>
      <translation>无影像所见</translation>
    </message>
    <message>
      <source>without images</source>
      <translation>无图像</translation>
    </message>
    <message>
      <source>writing here would replace the original image</source>
      <translation>写入此位置会覆盖原始图像</translation>
    </message>
    <message>
      <source>{0} Drafts would hold {1}, which was kept out of them.</source>
      <translation>{0} 原本不用于草稿的{1}将出现在草稿中。</translation>
    </message>
    <message>
      <source>{0} and {1} differ in {2}.</source>
      <translation>{0}与{1}的{2}不同。</translation>
    </message>
    <message>
      <source>{0} is both stated and denied in this sentence.</source>
      <translation>本句对{0}既有肯定又有否定。</translation>
    </message>
    <message>
      <source>{0} is denied here, but the report also says “{1}”</source>
      <translation>此处否定了{0}，但报告中另有“{1}”</translation>
    </message>
    <message>
      <source>{0} says the same as the group {1}</source>
      <translation>{0}与模板组{1}含义相同</translation>
    </message>
    <message>
      <source>{0} would be one group with {1}</source>
      <translation>{0}将与{1}归为一组</translation>
    </message>
    <message>
      <source>{0} would become {1}</source>
      <translation>{0}将变为{1}</translation>
    </message>
    <message>
      <source>{caller} at {address} was turned away: it called another AE title.</source>
      <translation>已拒绝 {caller}（{address}）的连接：其呼叫的 AE Title 不是本工作站。</translation>
    </message>
    <message>
      <source>{caller} at {address} was turned away: it is not a listed caller.</source>
      <translation>已拒绝 {caller}（{address}）的连接：不在允许的发送方列表中。</translation>
    </message>
    <message>
      <source>{cause}.</source>
      <translation>{cause}。</translation>
    </message>
    <message>
      <source>{file}: {cause}</source>
      <translation>{file}：{cause}</translation>
    </message>
    <message>
      <source>{name} cannot be reached at {host}, port {port}.</source>
      <translation>无法连接 {name}（{host}，端口 {port}）。</translation>
    </message>
    <message>
      <source>{name} did not agree on TLS; check that port {port} uses it.</source>
      <translation>与 {name} 的 TLS 协商失败，请确认端口 {port} 已启用 TLS。</translation>
    </message>
    <message>
      <source>{name} did not answer at {host}, port {port}.</source>
      <translation>{name}（{host}，端口 {port}）没有响应。</translation>
    </message>
    <message>
      <source>{name} is not listening at {host}, port {port}.</source>
      <translation>{name} 未在 {host} 的端口 {port} 上监听。</translation>
    </message>
    <message>
      <source>{name} was not found: the host name {host} is not known.</source>
      <translation>找不到 {name}：无法解析主机名 {host}。</translation>
    </message>
    <message>
      <source>{} ({} to {})</source>
      <translation>{} ({}～{})</translation>
    </message>
    <message>
      <source>{} ({})</source>
      <translation>{}（{}）</translation>
    </message>
    <message>
      <source>{} In one group, they would be learned as the same sentence.</source>
      <translation>{} 放在同一组中，模型会把它们当作同一句话来学习。</translation>
    </message>
    <message>
      <source>{} Left out, for not being in the workspace's language: {}.</source>
      <translation>{} 另有 {} 份因语言与工作区不符而未纳入。</translation>
    </message>
    <message>
      <source>{} Run this in a terminal to be asked for it, or set {}.</source>
      <translation>{} 请在终端中运行此命令并按提示输入，或设置 {}。</translation>
    </message>
    <message>
      <source>{} The model would go on choosing the merged template for the old meaning.</source>
      <translation>{} 模型仍会按原来的含义选用合并后的模板。</translation>
    </message>
    <message>
      <source>{} The model would go on choosing this template for the old meaning.</source>
      <translation>{} 模型仍会按原来的含义选用此模板。</translation>
    </message>
    <message>
      <source>{} acknowledged another message than this one.</source>
      <translation>{} 确认的是另一条消息。</translation>
    </message>
    <message>
      <source>{} answered with the status {:04X}.</source>
      <translation>{} 返回状态码 {:04X}。</translation>
    </message>
    <message>
      <source>{} answered, but not with an acknowledgement.</source>
      <translation>{} 有响应，但不是确认消息。</translation>
    </message>
    <message>
      <source>{} answered.</source>
      <translation>{} 连接正常。</translation>
    </message>
    <message>
      <source>{} broke off, or stopped answering.</source>
      <translation>{} 中断了连接或不再响应。</translation>
    </message>
    <message>
      <source>{} could not be downloaded ({}); run the command again to go on.</source>
      <translation>无法下载 {}（{}），再次运行该命令即可续传。</translation>
    </message>
    <message>
      <source>{} could not be downloaded: {}.</source>
      <translation>无法下载 {}：{}。</translation>
    </message>
    <message>
      <source>{} did not accept the report ({}).</source>
      <translation>{} 未接受该报告（{}）。</translation>
    </message>
    <message>
      <source>{} did not acknowledge the report.</source>
      <translation>{} 未确认收到报告。</translation>
    </message>
    <message>
      <source>{} did not answer as a DICOM system; check its port and the TLS settings.</source>
      <translation>{} 的响应不符合 DICOM 协议，请检查端口和 TLS 设置。</translation>
    </message>
    <message>
      <source>{} did not deliver the whole study (status {:04X}).</source>
      <translation>{} 未传回完整的检查（状态码 {:04X}）。</translation>
    </message>
    <message>
      <source>{} did not store the report (status {:04X}).</source>
      <translation>{} 未存储该报告（状态码 {:04X}）。</translation>
    </message>
    <message>
      <source>{} does not have this study, and has another birth date for its patient ID.</source>
      <translation>{} 中没有本检查，且该患者号对应的出生日期不同。</translation>
    </message>
    <message>
      <source>{} does not know where {} is; its administrator must add this station.</source>
      <translation>{} 不知道 {} 的地址，请其管理员添加本工作站。</translation>
    </message>
    <message>
      <source>{} does not offer “{}”.</source>
      <translation>{} 不支持“{}”。</translation>
    </message>
    <message>
      <source>{} does not search by Study Instance UID.</source>
      <translation>{} 不支持按检查实例 UID 查询。</translation>
    </message>
    <message>
      <source>{} gave an answer that cannot be read.</source>
      <translation>{} 的应答无法读取。</translation>
    </message>
    <message>
      <source>{} gives this group another shortcut.</source>
      <translation>{}为此模板组指定了另一个快捷码。</translation>
    </message>
    <message>
      <source>{} groups</source>
      <translation>{}个模板组</translation>
    </message>
    <message>
      <source>{} has a value of the wrong kind ({})</source>
      <translation>{}中有类型错误的值（{}）</translation>
    </message>
    <message>
      <source>{} has already received the report. Correct it there.</source>
      <translation>{} 已收到此报告，请在该处更正。</translation>
    </message>
    <message>
      <source>{} has been changed since; undo that change first.</source>
      <translation>{}此后又被修改过，请先撤销那次更改。</translation>
    </message>
    <message>
      <source>{} has been merged into another group.</source>
      <translation>{}已并入其他模板组。</translation>
    </message>
    <message>
      <source>{} has just been changed elsewhere, so your change was not made; look at it and try again.</source>
      <translation>{}刚刚在别处被修改，您的更改未生效。请查看后重试。</translation>
    </message>
    <message>
      <source>{} has no images of the study {}.</source>
      <translation>{} 中没有检查 {} 的图像。</translation>
    </message>
    <message>
      <source>{} has no text</source>
      <translation>{}没有文字</translation>
    </message>
    <message>
      <source>{} has this study under a patient with another birth date.</source>
      <translation>在 {} 中，此检查所属患者的出生日期不同。</translation>
    </message>
    <message>
      <source>{} is in another language than this group, and needs one of its own.</source>
      <translation>{}与本模板组的语言不同，需要单独建组。</translation>
    </message>
    <message>
      <source>{} is likely by the model's reading, but this sentence denies it.</source>
      <translation>模型提示很可能存在{}，但本句予以否定。</translation>
    </message>
    <message>
      <source>{} is not a web address that begins with https://.</source>
      <translation>{} 不是以 https:// 开头的网址。</translation>
    </message>
    <message>
      <source>{} is too busy to take the call.</source>
      <translation>{} 繁忙，无法接受连接。</translation>
    </message>
    <message>
      <source>{} now has this study under another patient ID.</source>
      <translation>{} 中本检查现已归在另一个患者号下。</translation>
    </message>
    <message>
      <source>{} now leads another group.</source>
      <translation>{}现已是另一个模板组的首选表述。</translation>
    </message>
    <message>
      <source>{} pictures are too many for one study, so each became its own.</source>
      <translation>{} 张图片对一次检查而言过多，已各自作为单独的检查导入。</translation>
    </message>
    <message>
      <source>{} refused the search (status {:04X}).</source>
      <translation>{} 拒绝了查询（状态码 {:04X}）。</translation>
    </message>
    <message>
      <source>{} rejected the call; check that it is titled {} and knows this station as {}.</source>
      <translation>{} 拒绝了连接，请确认其 AE Title 为 {}，且已将本工作站登记为 {}。</translation>
    </message>
    <message>
      <source>{} says that it sent the study, but not all of it arrived here.</source>
      <translation>{} 报告已发送该检查，但本工作站未全部收到。</translation>
    </message>
    <message>
      <source>{} sends studies to this station's receiver, which is switched off.</source>
      <translation>{} 需要把检查发往本工作站的接收服务，但该服务已关闭。</translation>
    </message>
    <message>
      <source>{} suggestions</source>
      <translation>{}条建议</translation>
    </message>
    <message>
      <source>{} took the connection. No message was sent.</source>
      <translation>{} 已接受连接，未发送任何消息。</translation>
    </message>
    <message>
      <source>{} wordings</source>
      <translation>{}条表述</translation>
    </message>
    <message>
      <source>{} would take the place of {} in drafts, but means something else; give them different groups.</source>
      <translation>{}会在草稿中取代{}，但两者含义不同，请分到不同的模板组。</translation>
    </message>
    <message>
      <source>{}: no other template describes this finding, so a draft may leave it out even when it is ticked.</source>
      <translation>{}：没有其他模板描述该征象，即使勾选，草稿也可能不写。</translation>
    </message>
    <message>
      <source>{}: studies left out for want of a report: {}</source>
      <translation>{}：因缺少报告而未导入的检查：{}</translation>
    </message>
    <message>
      <source>{}: studies with text under other headings, which is taken for neither findings nor impression: {}, such as {}</source>
      <translation>{}：有 {} 个检查含其他标题下的文字，这些文字不计入影像所见或诊断意见，例如 {}</translation>
    </message>
    <message>
      <source>{}: study {} already has another report, which was kept</source>
      <translation>{}：检查 {} 已有另一份报告，已保留原报告</translation>
    </message>
    <message>
      <source>{}: the image is missing</source>
      <translation>{}：图像缺失</translation>
    </message>
    <message>
      <source>{}: the images are not in {}, so those beside the table were taken</source>
      <translation>{}：图像不在 {} 中，已改用数据表旁的图像</translation>
    </message>
    <message>
      <source>{}: the pictures named with it are already in different studies, which were not merged</source>
      <translation>{}：与其一同指定的图片已分属不同的检查，未作合并</translation>
    </message>
    <message>
      <source>{}: this index is damaged, so a file missing from the disc would go unnoticed</source>
      <translation>{}：索引已损坏，无法发现光盘中是否缺少文件</translation>
    </message>
    <message>
      <source>{}: this report is kept, and will be shown once its study's images arrive</source>
      <translation>{}：此报告已保存，收到对应检查的图像后即会显示</translation>
    </message>
    <message>
      <source>{}: this table was not read; name it to import its studies and reports</source>
      <translation>{}：未读取此数据表；如需导入其中的检查和报告，请直接选择该文件</translation>
    </message>
    <message>
      <source>{}; check its permissions and try again.</source>
      <translation>{}；请检查其权限后重试。</translation>
    </message>
    <message>
      <source>{}; check that the disk is connected and try again.</source>
      <translation>{}；请确认磁盘已连接后重试。</translation>
    </message>
    <message>
      <source>{}; free some space on the disk and try again.</source>
      <translation>{}；请释放一些磁盘空间后重试。</translation>
    </message>
    <message>
      <source>“{}” compares with an earlier study, but there is none.</source>
      <translation>“{}”是与既往检查对比的用语，但该患者没有历史检查。</translation>
    </message>
    <message>
      <source>“{}” does not fit a patient who is recorded as female.</source>
      <translation>“{}”与患者登记的性别（女）不符。</translation>
    </message>
    <message>
      <source>“{}” does not fit a patient who is recorded as male.</source>
      <translation>“{}”与患者登记的性别（男）不符。</translation>
    </message>
    <message>
      <source>“{}” is not a host name or an IP address.</source>
      <translation>“{}”不是有效的主机名或 IP 地址。</translation>
    </message>
    <message>
      <source>“{}” is not among the approved words.</source>
      <translation>“{}”不在已批准的词语中。</translation>
    </message>
    <message>
      <source>“{}” is not an AE title, which is 1 to 16 ASCII characters, without “\”.</source>
      <translation>“{}”不是有效的 AE Title：应为 1 至 16 个 ASCII 字符，且不含“\”。</translation>
    </message>
    <message>
      <source>“{}” is not an IP address.</source>
      <translation>“{}”不是有效的 IP 地址。</translation>
    </message>
    <message>
      <source>“{}” is not one word of letters or characters.</source>
      <translation>“{}”不是一个由字母或汉字组成的词。</translation>
    </message>
  </context>
  <context>
    <name>ModelProcess</name>
    <message>
      <source>The model could not be started; run `hrgr doctor`.</source>
      <translation>模型无法启动，请运行 `hrgr doctor`。</translation>
    </message>
    <message>
      <source>The model stopped again each time that it was restarted; run `hrgr doctor`.</source>
      <translation>模型每次重启后都再次停止，请运行 `hrgr doctor`。</translation>
    </message>
  </context>
  <context>
    <name>MoveDialog</name>
    <message>
      <source>&amp;Keep the accession number and the indication</source>
      <translation>保留检查号和临床信息(&amp;K)</translation>
    </message>
    <message>
      <source>&amp;Move the study</source>
      <translation>确认改归(&amp;M)</translation>
    </message>
    <message>
      <source>Choose the patient whom these images show.</source>
      <translation>请选择这些图像实际所属的患者。</translation>
    </message>
    <message>
      <source>Move this study to another patient</source>
      <translation>将此检查改归其他患者</translation>
    </message>
    <message>
      <source>Only if the order was for the right patient</source>
      <translation>仅当申请单本就是为正确的患者开具时</translation>
    </message>
  </context>
  <context>
    <name>NormalDialog</name>
    <message>
      <source>Findings</source>
      <translation>影像所见</translation>
    </message>
    <message>
      <source>Impression</source>
      <translation>诊断意见</translation>
    </message>
    <message>
      <source>My normal report</source>
      <translation>我的正常报告</translation>
    </message>
    <message>
      <source>One key puts this in place of the draft, as your own text.</source>
      <translation>可一键用它替换草稿，视同您本人书写。</translation>
    </message>
  </context>
  <context>
    <name>OpenReport</name>
    <message>
      <source>An annotation is not saved yet.</source>
      <translation>有标注尚未保存。</translation>
    </message>
    <message>
      <source>Another study has been opened in the meantime.</source>
      <translation>在此期间已打开了另一个检查。</translation>
    </message>
    <message>
      <source>Copied the report of {}.</source>
      <translation>已复制 {} 的报告。</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>Exported the report of {} to {}</source>
      <translation>已将 {} 的报告导出到 {}</translation>
    </message>
    <message>
      <source>Nothing was exported. {}</source>
      <translation>未导出任何内容。{}</translation>
    </message>
    <message>
      <source>Sent to the printer.</source>
      <translation>已发送到打印机。</translation>
    </message>
    <message>
      <source>The addendum that you are writing is not signed, and was left out.</source>
      <translation>您正在书写的补充报告尚未签发，未包含在内。</translation>
    </message>
  </context>
  <context>
    <name>OrderDialog</name>
    <message>
      <source>Drafts follow this order</source>
      <translation>草稿按此顺序书写</translation>
    </message>
    <message>
      <source>Leave the order to the &amp;model</source>
      <translation>由模型决定顺序(&amp;M)</translation>
    </message>
    <message>
      <source>Move &amp;down</source>
      <translation>下移(&amp;D)</translation>
    </message>
    <message>
      <source>Move &amp;up</source>
      <translation>上移(&amp;U)</translation>
    </message>
    <message>
      <source>Order of anatomy</source>
      <translation>部位顺序</translation>
    </message>
  </context>
  <context>
    <name>Outage</name>
    <message>
      <source>Nothing can be saved. {}. Leave this window open: it keeps your text, and tries again.</source>
      <translation>目前无法保存。{}。请勿关闭此窗口：它会保留您的文字并自动重试。</translation>
    </message>
    <message>
      <source>{} Leave this window open: it keeps your text, and tries again.</source>
      <translation>{} 请不要关闭本窗口：您的文字仍保留在其中，软件会自动重试。</translation>
    </message>
  </context>
  <context>
    <name>OutboxDialog</name>
    <message>
      <source>&amp;Open the study</source>
      <translation>打开检查(&amp;O)</translation>
    </message>
    <message>
      <source>&amp;Retry now</source>
      <translation>立即重试(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Withdraw</source>
      <translation>撤回(&amp;W)</translation>
    </message>
    <message>
      <source>A withdrawn report is not delivered. Withdraw those selected ({})?</source>
      <translation>撤回的报告不会再发送。要撤回所选的 {} 份吗？</translation>
    </message>
    <message>
      <source>Addendum {}</source>
      <translation>补充报告 {}</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Entered</source>
      <translation>加入时间</translation>
    </message>
    <message>
      <source>Failed; next try at {}</source>
      <translation>发送失败，将于 {} 重试</translation>
    </message>
    <message>
      <source>Held: check who the patient is</source>
      <translation>已拦截：请核对患者身份</translation>
    </message>
    <message>
      <source>ID</source>
      <translation>患者号</translation>
    </message>
    <message>
      <source>Outbox</source>
      <translation>发送队列</translation>
    </message>
    <message>
      <source>Patient</source>
      <translation>患者</translation>
    </message>
    <message>
      <source>Paused: sending there is switched off</source>
      <translation>已暂停：向该处的发送已关闭</translation>
    </message>
    <message>
      <source>Refused; not tried again by itself</source>
      <translation>对方拒收，不再自动重试</translation>
    </message>
    <message>
      <source>Report</source>
      <translation>报告</translation>
    </message>
    <message>
      <source>Sent {}</source>
      <translation>已于 {} 发送</translation>
    </message>
    <message>
      <source>State</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>The patient is right: &amp;send</source>
      <translation>患者无误，发送(&amp;S)</translation>
    </message>
    <message>
      <source>To</source>
      <translation>发往</translation>
    </message>
    <message>
      <source>Version</source>
      <translation>版本</translation>
    </message>
    <message>
      <source>Waiting</source>
      <translation>等待发送</translation>
    </message>
    <message>
      <source>Withdraw</source>
      <translation>撤回</translation>
    </message>
    <message>
      <source>Withdrawn</source>
      <translation>已撤回</translation>
    </message>
  </context>
  <context>
    <name>Pages</name>
    <message>
      <source>&amp;Next pane</source>
      <translation>下一窗格(&amp;N)</translation>
    </message>
    <message>
      <source>&amp;Previous pane</source>
      <translation>上一窗格(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Reading</source>
      <translation>阅片(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Show the worklist</source>
      <translation>显示检查列表(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;Templates</source>
      <translation>模板(&amp;T)</translation>
    </message>
    <message>
      <source>Go to the &amp;images</source>
      <translation>转到图像(&amp;I)</translation>
    </message>
    <message>
      <source>Go to the &amp;worklist</source>
      <translation>转到检查列表(&amp;W)</translation>
    </message>
    <message>
      <source>Go to the r&amp;eport</source>
      <translation>转到报告(&amp;E)</translation>
    </message>
    <message>
      <source>Tr&amp;aining</source>
      <translation>训练(&amp;A)</translation>
    </message>
  </context>
  <context>
    <name>Particulars</name>
    <message>
      <source>After the move</source>
      <translation>改归后</translation>
    </message>
    <message>
      <source>Now</source>
      <translation>当前</translation>
    </message>
  </context>
  <context>
    <name>PatientPicker</name>
    <message>
      <source>A &amp;new patient</source>
      <translation>新患者(&amp;N)</translation>
    </message>
    <message>
      <source>Born</source>
      <translation>出生日期</translation>
    </message>
    <message>
      <source>Family, Given</source>
      <translation>姓, 名</translation>
    </message>
    <message>
      <source>Female</source>
      <translation>女</translation>
    </message>
    <message>
      <source>ID</source>
      <translation>患者号</translation>
    </message>
    <message>
      <source>In the &amp;workspace</source>
      <translation>工作区中的患者(&amp;W)</translation>
    </message>
    <message>
      <source>Issuer of the ID</source>
      <translation>患者号分配机构</translation>
    </message>
    <message>
      <source>Male</source>
      <translation>男</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>姓名</translation>
    </message>
    <message>
      <source>Name or ID</source>
      <translation>姓名或患者号</translation>
    </message>
    <message>
      <source>Not known</source>
      <translation>不详</translation>
    </message>
    <message>
      <source>Other</source>
      <translation>其他</translation>
    </message>
    <message>
      <source>Patient ID</source>
      <translation>患者号</translation>
    </message>
    <message>
      <source>Patients</source>
      <translation>患者</translation>
    </message>
    <message>
      <source>Sex</source>
      <translation>性别</translation>
    </message>
  </context>
  <context>
    <name>PeerDialog</name>
    <message>
      <source>&amp;Host</source>
      <translation>主机(&amp;H)</translation>
    </message>
    <message>
      <source>&amp;Port</source>
      <translation>端口(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Test</source>
      <translation>测试(&amp;T)</translation>
    </message>
    <message>
      <source>A report could then be filed under the wrong patient. This choice enters the audit trail.</source>
      <translation>报告可能因此归入错误的患者名下。此选择会记入审计记录。</translation>
    </message>
    <message>
      <source>Also as a P&amp;DF</source>
      <translation>同时发送 PDF(&amp;D)</translation>
    </message>
    <message>
      <source>C-GET (needs no receiver)</source>
      <translation>C-GET（无需接收服务）</translation>
    </message>
    <message>
      <source>C-MOVE (to this station's receiver)</source>
      <translation>C-MOVE（发往本工作站的接收服务）</translation>
    </message>
    <message>
      <source>Calling…</source>
      <translation>正在连接…</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Its &amp;AE title</source>
      <translation>对方 AE Title(&amp;A)</translation>
    </message>
    <message>
      <source>Na&amp;me</source>
      <translation>名称(&amp;M)</translation>
    </message>
    <message>
      <source>Only reports that are signed from now on are sent, by any station.</source>
      <translation>只发送此后签发的报告，任一工作站均可发送。</translation>
    </message>
    <message>
      <source>Receiving &amp;application</source>
      <translation>接收方应用(&amp;A)</translation>
    </message>
    <message>
      <source>Receiving &amp;facility</source>
      <translation>接收方机构(&amp;F)</translation>
    </message>
    <message>
      <source>Retrieve &amp;by</source>
      <translation>调取方式(&amp;B)</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Search &amp;in</source>
      <translation>查询字符集(&amp;I)</translation>
    </message>
    <message>
      <source>Send &amp;in</source>
      <translation>发送字符集(&amp;I)</translation>
    </message>
    <message>
      <source>Send reports &amp;unchecked if it answers no search</source>
      <translation>其不响应查询时，不经核对发送报告(&amp;U)</translation>
    </message>
    <message>
      <source>Send signed &amp;reports here</source>
      <translation>将已签发报告发送到此处(&amp;R)</translation>
    </message>
    <message>
      <source>Use T&amp;LS</source>
      <translation>使用 TLS(&amp;L)</translation>
    </message>
    <message>
      <source>With their a&amp;nnotations</source>
      <translation>同时发送标注(&amp;N)</translation>
    </message>
  </context>
  <context>
    <name>PickDialog</name>
    <message>
      <source>Search</source>
      <translation>搜索</translation>
    </message>
  </context>
  <context>
    <name>Presets</name>
    <message>
      <source>Automatic</source>
      <translation>自动</translation>
    </message>
    <message>
      <source>From the file: {}</source>
      <translation>文件自带：{}</translation>
    </message>
    <message>
      <source>Full range</source>
      <translation>全灰阶</translation>
    </message>
    <message>
      <source>Lungs</source>
      <translation>肺野</translation>
    </message>
    <message>
      <source>Mediastinum and lines</source>
      <translation>纵隔与管路</translation>
    </message>
  </context>
  <context>
    <name>ProblemList</name>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>Show</source>
      <translation>查看</translation>
    </message>
  </context>
  <context>
    <name>QuestionBar</name>
    <message>
      <source>Leave out</source>
      <translation>略去</translation>
    </message>
    <message>
      <source>No ({})</source>
      <translation>无（{}）</translation>
    </message>
    <message>
      <source>Say nothing of it ({})</source>
      <translation>报告中不提及（{}）</translation>
    </message>
    <message>
      <source>Yes ({})</source>
      <translation>有（{}）</translation>
    </message>
  </context>
  <context>
    <name>Questions</name>
    <message>
      <source>Answer the open question first: {}?</source>
      <translation>请先回答待定问题：{}？</translation>
    </message>
    <message>
      <source>{}?</source>
      <translation>{}？</translation>
    </message>
  </context>
  <context>
    <name>Quitting</name>
    <message>
      <source>Not saved</source>
      <translation>未保存</translation>
    </message>
    <message>
      <source>Quit anyway</source>
      <translation>仍然退出</translation>
    </message>
    <message>
      <source>Save a copy and quit…</source>
      <translation>保存副本并退出…</translation>
    </message>
    <message>
      <source>Stay</source>
      <translation>不退出</translation>
    </message>
    <message>
      <source>The copy could not be written. {}</source>
      <translation>无法写入副本。{}</translation>
    </message>
    <message>
      <source>The report is not saved. A copy of your text is kept in the workspace, and will be offered when you start HRGR again.</source>
      <translation>报告尚未保存。您的文字已在工作区中留有副本，下次启动 HRGR 时会提示您。</translation>
    </message>
  </context>
  <context>
    <name>Ratings</name>
    <message>
      <source>Model {}%</source>
      <translation>异常 {}%</translation>
    </message>
    <message>
      <source>No flag</source>
      <translation>无提示</translation>
    </message>
    <message>
      <source>Not rated</source>
      <translation>未评估</translation>
    </message>
    <message>
      <source>The model cannot rule out: {}</source>
      <translation>模型不能排除：{}</translation>
    </message>
    <message>
      <source>The model states: {}</source>
      <translation>模型认为有：{}</translation>
    </message>
    <message>
      <source>{}?</source>
      <translation>{}？</translation>
    </message>
  </context>
  <context>
    <name>ReaderDialog</name>
    <message>
      <source>Earlier readers</source>
      <translation>以往的阅片医师</translation>
    </message>
    <message>
      <source>Not now</source>
      <translation>稍后</translation>
    </message>
    <message>
      <source>Start reading</source>
      <translation>开始阅片</translation>
    </message>
    <message>
      <source>The reports that you sign will carry this name.</source>
      <translation>您签发的报告将署此姓名。</translation>
    </message>
    <message>
      <source>Who is reading?</source>
      <translation>选择阅片医师</translation>
    </message>
    <message>
      <source>Your name</source>
      <translation>您的姓名</translation>
    </message>
  </context>
  <context>
    <name>ReadingSession</name>
    <message>
      <source>There is no other unread study.</source>
      <translation>没有其他待写报告的检查。</translation>
    </message>
    <message>
      <source>This report was changed in another window.</source>
      <translation>此报告已在另一个窗口中被修改。</translation>
    </message>
    <message>
      <source>This study stays open, because its report is not saved.</source>
      <translation>报告尚未保存，因此仍停留在本检查。</translation>
    </message>
  </context>
  <context>
    <name>ReadingView</name>
    <message>
      <source>My normal</source>
      <translation>正常报告</translation>
    </message>
    <message>
      <source>Suggest</source>
      <translation>生成</translation>
    </message>
  </context>
  <context>
    <name>ReasonDialog</name>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Reason</source>
      <translation>原因</translation>
    </message>
    <message>
      <source>The reason, for the record</source>
      <translation>填写原因，以备记录</translation>
    </message>
  </context>
  <context>
    <name>RemovedDialog</name>
    <message>
      <source>&amp;Bring back…</source>
      <translation>恢复(&amp;B)…</translation>
    </message>
    <message>
      <source>Audit &amp;trail…</source>
      <translation>审计记录(&amp;T)…</translation>
    </message>
    <message>
      <source>By</source>
      <translation>操作人</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>ID</source>
      <translation>患者号</translation>
    </message>
    <message>
      <source>No study is removed.</source>
      <translation>没有已移除的检查。</translation>
    </message>
    <message>
      <source>Patient</source>
      <translation>患者</translation>
    </message>
    <message>
      <source>Reason</source>
      <translation>原因</translation>
    </message>
    <message>
      <source>Removed</source>
      <translation>移除时间</translation>
    </message>
    <message>
      <source>Removed studies</source>
      <translation>已移除的检查</translation>
    </message>
    <message>
      <source>Study date</source>
      <translation>检查时间</translation>
    </message>
  </context>
  <context>
    <name>ReportBoxes</name>
    <message>
      <source>Comparison</source>
      <translation>对比检查</translation>
    </message>
    <message>
      <source>Findings</source>
      <translation>影像所见</translation>
    </message>
    <message>
      <source>Impression</source>
      <translation>诊断意见</translation>
    </message>
    <message>
      <source>Indication</source>
      <translation>临床信息</translation>
    </message>
    <message>
      <source>Technique</source>
      <translation>检查方法</translation>
    </message>
  </context>
  <context>
    <name>ReportCommands</name>
    <message>
      <source>&amp;Edit my normal report…</source>
      <translation>编辑我的正常报告(&amp;E)…</translation>
    </message>
    <message>
      <source>&amp;History of the report</source>
      <translation>报告历史记录(&amp;H)</translation>
    </message>
    <message>
      <source>&amp;Mark preliminary and open the next</source>
      <translation>提交初步报告并打开下一例(&amp;M)</translation>
    </message>
    <message>
      <source>&amp;Park and open the next</source>
      <translation>暂存并打开下一例(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Sign and open the next</source>
      <translation>签发并打开下一例(&amp;S)</translation>
    </message>
    <message>
      <source>Add an &amp;addendum</source>
      <translation>添加补充报告(&amp;A)</translation>
    </message>
    <message>
      <source>Back to the text</source>
      <translation>返回正文</translation>
    </message>
    <message>
      <source>Before signing: acknowledge the problem</source>
      <translation>签发前：确认已知悉该问题</translation>
    </message>
    <message>
      <source>Before signing: go to the problem</source>
      <translation>签发前：转到该问题</translation>
    </message>
    <message>
      <source>Delete the sentence</source>
      <translation>删除本句</translation>
    </message>
    <message>
      <source>Findings check&amp;list</source>
      <translation>征象清单(&amp;L)</translation>
    </message>
    <message>
      <source>In a field: choose, or leave it out</source>
      <translation>填空项中：选择，或略去不写</translation>
    </message>
    <message>
      <source>In a field: confirm the model's choice</source>
      <translation>填空项中：确认模型的选择</translation>
    </message>
    <message>
      <source>In the checklist: find a finding</source>
      <translation>征象清单中：查找征象</translation>
    </message>
    <message>
      <source>In the checklist: tick or clear it</source>
      <translation>征象清单中：勾选或取消</translation>
    </message>
    <message>
      <source>List &amp;templates here</source>
      <translation>列出此处可用的模板(&amp;T)</translation>
    </message>
    <message>
      <source>Move the sentence earlier</source>
      <translation>本句前移</translation>
    </message>
    <message>
      <source>Move the sentence later</source>
      <translation>本句后移</translation>
    </message>
    <message>
      <source>Open question: &amp;yes</source>
      <translation>待定问题：有(&amp;Y)</translation>
    </message>
    <message>
      <source>Open question: leave it o&amp;ut</source>
      <translation>待定问题：略去(&amp;U)</translation>
    </message>
    <message>
      <source>Open question: n&amp;o</source>
      <translation>待定问题：无(&amp;O)</translation>
    </message>
    <message>
      <source>Record &amp;who was told</source>
      <translation>记录危急值通知(&amp;W)</translation>
    </message>
    <message>
      <source>Show &amp;changes against the draft</source>
      <translation>显示相对草稿的修改痕迹(&amp;C)</translation>
    </message>
    <message>
      <source>Show the &amp;draft, or add it below my text</source>
      <translation>显示草稿，或追加到我的文字之后(&amp;D)</translation>
    </message>
    <message>
      <source>Suggest an &amp;impression</source>
      <translation>生成诊断意见(&amp;I)</translation>
    </message>
    <message>
      <source>Take a completion, or go to the next field or section</source>
      <translation>采用联想结果，或转到下一个填空项或栏目</translation>
    </message>
    <message>
      <source>This sentence, and its alternati&amp;ves</source>
      <translation>本句及其备选表述(&amp;V)</translation>
    </message>
    <message>
      <source>Use my &amp;normal report</source>
      <translation>套用我的正常报告(&amp;N)</translation>
    </message>
  </context>
  <context>
    <name>ReportEditor</name>
    <message>
      <source>That text was not entered: {0} would be longer than the limit of {1} characters. What was there is unchanged.</source>
      <translation>这段文字未能输入：{0}将超过 {1} 个字符的上限。原有内容未变。</translation>
    </message>
  </context>
  <context>
    <name>ReportFileDialog</name>
    <message>
      <source>Export the report</source>
      <translation>导出报告</translation>
    </message>
  </context>
  <context>
    <name>ReportLinks</name>
    <message>
      <source>In the report: {}</source>
      <translation>已写入报告：{}</translation>
    </message>
    <message>
      <source>Put the report's cursor in a sentence first.</source>
      <translation>请先将光标置于报告的某个句子中。</translation>
    </message>
    <message>
      <source>The report says {}, but its annotation now measures {}. Select the annotation and press Enter to correct it.</source>
      <translation>报告中写的是 {}，但对应标注现在的测量值为 {}。请选中该标注并按回车键更正。</translation>
    </message>
  </context>
  <context>
    <name>ReportPanel</name>
    <message>
      <source>Imported as signed on {}</source>
      <translation>于 {} 作为已签发报告导入</translation>
    </message>
    <message>
      <source>More</source>
      <translation>更多</translation>
    </message>
    <message>
      <source>Report</source>
      <translation>报告</translation>
    </message>
    <message>
      <source>Signed by {} on {}</source>
      <translation>签发医师：{}　签发时间：{}</translation>
    </message>
  </context>
  <context>
    <name>ReportTable</name>
    <message>
      <source>As signed</source>
      <translation>签发时的文字</translation>
    </message>
    <message>
      <source>Reports</source>
      <translation>报告数</translation>
    </message>
    <message>
      <source>Study</source>
      <translation>检查</translation>
    </message>
    <message>
      <source>Taken out of the draft</source>
      <translation>已从草稿中删除</translation>
    </message>
  </context>
  <context>
    <name>Rescue</name>
    <message>
      <source>Go back to a sound model</source>
      <translation>回退到完好的模型</translation>
    </message>
    <message>
      <source>The active model is damaged, so there are no drafts ({}). Reports are safe.</source>
      <translation>当前模型已损坏，无法生成草稿（{}）。报告不受影响。</translation>
    </message>
  </context>
  <context>
    <name>ResearchDialog</name>
    <message>
      <source>&amp;Stop</source>
      <translation>停止(&amp;S)</translation>
    </message>
    <message>
      <source>Choose a &amp;folder…</source>
      <translation>选择文件夹(&amp;F)…</translation>
    </message>
    <message>
      <source>Details</source>
      <translation>详细信息</translation>
    </message>
    <message>
      <source>Export for research</source>
      <translation>导出科研数据</translation>
    </message>
    <message>
      <source>Left out</source>
      <translation>未导出的检查</translation>
    </message>
    <message>
      <source>Masked &amp;words…</source>
      <translation>被遮盖的词语(&amp;W)…</translation>
    </message>
    <message>
      <source>Studies that were left out: {}.</source>
      <translation>有 {} 个检查未导出。</translation>
    </message>
    <message>
      <source>Studies: {}. Images: {}. They are in {}</source>
      <translation>已导出 {} 个检查、{} 幅图像，位于 {}</translation>
    </message>
    <message>
      <source>Where to put the export's folder</source>
      <translation>选择导出文件夹的存放位置</translation>
    </message>
    <message>
      <source>Writes every signed study to a new folder: its images, the model's draft, the signed report and the annotations. Names, IDs, UIDs and file names are replaced, and each patient's dates are moved. The app can import the folder's table, and train on it.</source>
      <translation>将每个已签发检查的图像、模型草稿、已签发报告和标注写入一个新文件夹。姓名、各类编号、UID 和文件名会被替换，每位患者的日期会整体偏移。文件夹中的数据表可再导入本软件，也可用于训练。</translation>
    </message>
  </context>
  <context>
    <name>Retrievals</name>
    <message>
      <source>Earlier studies fetched for {}: {}.</source>
      <translation>已为 {} 调取 {} 个历史检查。</translation>
    </message>
    <message>
      <source>Studies retrieved: {}.</source>
      <translation>已调取 {} 个检查。</translation>
    </message>
    <message>
      <source>The PACS has no earlier X-ray under the ID and issuer of {}.</source>
      <translation>PACS 中没有与 {} 的患者号及其分配机构对应的历史 X 线检查。</translation>
    </message>
    <message>
      <source>The retrieval was stopped.</source>
      <translation>调取已停止。</translation>
    </message>
  </context>
  <context>
    <name>Room</name>
    <message>
      <source>Images</source>
      <translation>图像</translation>
    </message>
  </context>
  <context>
    <name>RunPanel</name>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Discard</source>
      <translation>放弃</translation>
    </message>
    <message>
      <source>Everyone's reports</source>
      <translation>所有医师的报告</translation>
    </message>
    <message>
      <source>Fine-tune</source>
      <translation>开始微调</translation>
    </message>
    <message>
      <source>In the drafts of the active model. Reports: {}.</source>
      <translation>按当前模型的草稿统计，共 {} 份报告。</translation>
    </message>
    <message>
      <source>Learn from signed reports</source>
      <translation>从已签发报告中学习</translation>
    </message>
    <message>
      <source>No draft has been signed here yet</source>
      <translation>尚无根据草稿签发的报告</translation>
    </message>
    <message>
      <source>Only those of {}</source>
      <translation>仅 {} 的报告</translation>
    </message>
    <message>
      <source>Resume</source>
      <translation>继续训练</translation>
    </message>
    <message>
      <source>Whose reports</source>
      <translation>报告范围</translation>
    </message>
    <message>
      <source>You can go on reading meanwhile.</source>
      <translation>训练期间可以继续阅片。</translation>
    </message>
    <message>
      <source>corrections in 100 words</source>
      <translation>每百词修改数</translation>
    </message>
    <message>
      <source>new to the active model</source>
      <translation>当前模型未学过</translation>
    </message>
    <message>
      <source>signed reports to use</source>
      <translation>可用的已签发报告</translation>
    </message>
  </context>
  <context>
    <name>RunProgress</name>
    <message>
      <source>1 of 4: looking at the images</source>
      <translation>第 1/4 步：分析图像</translation>
    </message>
    <message>
      <source>1 of 4: teaching the encoder</source>
      <translation>第 1/4 步：训练图像编码器</translation>
    </message>
    <message>
      <source>2 of 4: learning the wording</source>
      <translation>第 2/4 步：学习表述</translation>
    </message>
    <message>
      <source>3 of 4: reinforcement learning</source>
      <translation>第 3/4 步：强化学习</translation>
    </message>
    <message>
      <source>4 of 4: comparing the models</source>
      <translation>第 4/4 步：比较模型</translation>
    </message>
    <message>
      <source>About {} left</source>
      <translation>约剩 {}</translation>
    </message>
    <message>
      <source>At least {} left</source>
      <translation>至少还需 {}</translation>
    </message>
    <message>
      <source>Collecting the reports…</source>
      <translation>正在收集报告…</translation>
    </message>
    <message>
      <source>Comes after the images</source>
      <translation>图像处理完成后开始</translation>
    </message>
    <message>
      <source>Comes after the wording</source>
      <translation>表述学习完成后开始</translation>
    </message>
    <message>
      <source>Keeping the new model…</source>
      <translation>正在保存新模型…</translation>
    </message>
    <message>
      <source>Loss (lower is better)</source>
      <translation>损失（越低越好）</translation>
    </message>
    <message>
      <source>Progress</source>
      <translation>进度</translation>
    </message>
    <message>
      <source>Reward (higher is better)</source>
      <translation>奖励（越高越好）</translation>
    </message>
    <message>
      <source>Starting…</source>
      <translation>正在启动…</translation>
    </message>
    <message>
      <source>Stopping…</source>
      <translation>正在停止…</translation>
    </message>
    <message>
      <source>{} min</source>
      <translation>{} 分钟</translation>
    </message>
    <message>
      <source>{} s</source>
      <translation>{} 秒</translation>
    </message>
  </context>
  <context>
    <name>SaveStatus</name>
    <message>
      <source>Copy mine, show theirs</source>
      <translation>复制我的，显示对方的</translation>
    </message>
    <message>
      <source>Copy my text</source>
      <translation>复制我的文字</translation>
    </message>
    <message>
      <source>Not saved</source>
      <translation>未保存</translation>
    </message>
    <message>
      <source>Saved</source>
      <translation>已保存</translation>
    </message>
    <message>
      <source>Saving…</source>
      <translation>正在保存…</translation>
    </message>
    <message>
      <source>Your text is not saved. {}</source>
      <translation>您的文字未能保存。{}</translation>
    </message>
    <message>
      <source>Your text is not saved: {}.</source>
      <translation>您的文字尚未保存：{}。</translation>
    </message>
    <message>
      <source>Your text is on the clipboard.</source>
      <translation>您的文字已复制到剪贴板。</translation>
    </message>
    <message>
      <source>{} Your text is kept in the report's history.</source>
      <translation>{} 您的文字已保存在报告历史记录中。</translation>
    </message>
  </context>
  <context>
    <name>SearchDialog</name>
    <message>
      <source>&amp;Accession</source>
      <translation>检查号(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Date</source>
      <translation>日期(&amp;D)</translation>
    </message>
    <message>
      <source>&amp;Name</source>
      <translation>姓名(&amp;N)</translation>
    </message>
    <message>
      <source>&amp;PACS</source>
      <translation>PACS(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Retrieve</source>
      <translation>调取(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Search</source>
      <translation>查询(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;X-rays only</source>
      <translation>仅 X 线检查(&amp;X)</translation>
    </message>
    <message>
      <source>Accession</source>
      <translation>检查号</translation>
    </message>
    <message>
      <source>Any date</source>
      <translation>不限日期</translation>
    </message>
    <message>
      <source>Born</source>
      <translation>出生日期</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Description</source>
      <translation>检查描述</translation>
    </message>
    <message>
      <source>ID</source>
      <translation>患者号</translation>
    </message>
    <message>
      <source>Modality</source>
      <translation>检查类型</translation>
    </message>
    <message>
      <source>Patient</source>
      <translation>患者</translation>
    </message>
    <message>
      <source>Patient &amp;ID</source>
      <translation>患者号(&amp;I)</translation>
    </message>
    <message>
      <source>Performed</source>
      <translation>检查时间</translation>
    </message>
    <message>
      <source>Retrieving… You can close this and go on reading.</source>
      <translation>正在调取… 可以关闭此窗口继续阅片。</translation>
    </message>
    <message>
      <source>Search the PACS</source>
      <translation>查询 PACS</translation>
    </message>
    <message>
      <source>Searching…</source>
      <translation>正在查询…</translation>
    </message>
    <message>
      <source>Since yesterday</source>
      <translation>昨天以来</translation>
    </message>
    <message>
      <source>Studies found: {}.</source>
      <translation>找到 {} 个检查。</translation>
    </message>
    <message>
      <source>Studies in the PACS</source>
      <translation>PACS 中的检查</translation>
    </message>
    <message>
      <source>The last 30 days</source>
      <translation>近 30 天</translation>
    </message>
    <message>
      <source>The last 7 days</source>
      <translation>近 7 天</translation>
    </message>
    <message>
      <source>There are more studies than these {}; narrow the search.</source>
      <translation>仅列出前 {} 个检查，请缩小查询范围。</translation>
    </message>
    <message>
      <source>Today</source>
      <translation>今天</translation>
    </message>
  </context>
  <context>
    <name>SecondCopy</name>
    <message>
      <source>Close this window</source>
      <translation>关闭此窗口</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>HRGR is already open on this workspace, in another window. You can use both: a study that is open in one can only be read in the other.</source>
      <translation>另一个 HRGR 窗口已打开此工作区。两个窗口可同时使用：在一个窗口中打开的检查，在另一个窗口中只能查看。</translation>
    </message>
  </context>
  <context>
    <name>SentenceMenu</name>
    <message>
      <source>, </source>
      <translation>，</translation>
    </message>
    <message>
      <source>Added normal</source>
      <translation>补入正常句</translation>
    </message>
    <message>
      <source>An open question: the model can neither state this nor rule it out</source>
      <translation>待定问题：模型既不能确认，也不能排除</translation>
    </message>
    <message>
      <source>Copy</source>
      <translation>复制</translation>
    </message>
    <message>
      <source>Cut</source>
      <translation>剪切</translation>
    </message>
    <message>
      <source>Delete sentence</source>
      <translation>删除本句</translation>
    </message>
    <message>
      <source>Generated by the model</source>
      <translation>由模型生成</translation>
    </message>
    <message>
      <source>Move earlier</source>
      <translation>前移</translation>
    </message>
    <message>
      <source>Move later</source>
      <translation>后移</translation>
    </message>
    <message>
      <source>Not the model's reading. Not assessed: {}</source>
      <translation>并非模型的判断。未评估：{}</translation>
    </message>
    <message>
      <source>Paste</source>
      <translation>粘贴</translation>
    </message>
    <message>
      <source>Save as template…</source>
      <translation>存为模板…</translation>
    </message>
    <message>
      <source>Template</source>
      <translation>模板</translation>
    </message>
    <message>
      <source>Your choice of template</source>
      <translation>您选用的模板</translation>
    </message>
    <message>
      <source>Your text</source>
      <translation>您输入的文字</translation>
    </message>
    <message>
      <source>as drafted</source>
      <translation>草稿原句</translation>
    </message>
    <message>
      <source>edited</source>
      <translation>已修改</translation>
    </message>
    <message>
      <source>means the same as “{}”</source>
      <translation>与“{}”含义相同</translation>
    </message>
  </context>
  <context>
    <name>SettingsDialog</name>
    <message>
      <source>&amp;Language of the window</source>
      <translation>界面语言(&amp;L)</translation>
    </message>
    <message>
      <source>&amp;Prepare drafts in the background</source>
      <translation>在后台预先生成草稿(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Read first</source>
      <translation>先独立阅片(&amp;R)</translation>
    </message>
    <message>
      <source>Arabic (Windows-1256)</source>
      <translation>阿拉伯文（Windows-1256）</translation>
    </message>
    <message>
      <source>Cyrillic (Windows-1251)</source>
      <translation>西里尔文（Windows-1251）</translation>
    </message>
    <message>
      <source>Drafts and rates the studies that wait, on idle processor time. It runs a second copy of the model while there is work.</source>
      <translation>利用处理器的空闲时间为待写的检查生成草稿并估计异常概率。有任务时会多运行一份模型。</translation>
    </message>
    <message>
      <source>Fallback &amp;character set</source>
      <translation>备用字符集(&amp;C)</translation>
    </message>
    <message>
      <source>For DICOM files that declare no character set, or the wrong one. Names that are already here are read again; reports do not change.</source>
      <translation>用于未声明字符集或声明有误的 DICOM 文件。已导入的姓名会重新读取，报告不受影响。</translation>
    </message>
    <message>
      <source>For everyone in this workspace</source>
      <translation>本工作区的所有用户</translation>
    </message>
    <message>
      <source>For new drafts and reports. What is already written stays as it is.</source>
      <translation>用于新的草稿和报告，已书写的内容保持不变。</translation>
    </message>
    <message>
      <source>For this account on this computer. It takes effect at the next start.</source>
      <translation>仅对本机的当前账户有效，下次启动时生效。</translation>
    </message>
    <message>
      <source>For you</source>
      <translation>个人设置</translation>
    </message>
    <message>
      <source>Greek (Windows-1253)</source>
      <translation>希腊文（Windows-1253）</translation>
    </message>
    <message>
      <source>Hebrew (Windows-1255)</source>
      <translation>希伯来文（Windows-1255）</translation>
    </message>
    <message>
      <source>Hides each draft and its probabilities until you ask for them. The worklist neither shows likelihoods nor sorts by them.</source>
      <translation>在您要求之前不显示草稿及其概率。检查列表不显示异常概率，也不按其排序。</translation>
    </message>
    <message>
      <source>Japanese (Shift JIS)</source>
      <translation>日文（Shift JIS）</translation>
    </message>
    <message>
      <source>Korean (EUC-KR)</source>
      <translation>韩文（EUC-KR）</translation>
    </message>
    <message>
      <source>Language of rep&amp;orts</source>
      <translation>报告语言(&amp;O)</translation>
    </message>
    <message>
      <source>None (Western European)</source>
      <translation>无（西欧）</translation>
    </message>
    <message>
      <source>Same as the model</source>
      <translation>跟随模型</translation>
    </message>
    <message>
      <source>Same as the system</source>
      <translation>跟随系统</translation>
    </message>
    <message>
      <source>Settings</source>
      <translation>设置</translation>
    </message>
    <message>
      <source>Simplified Chinese (GBK, GB18030)</source>
      <translation>简体中文（GBK、GB18030）</translation>
    </message>
    <message>
      <source>Thai (TIS-620)</source>
      <translation>泰文（TIS-620）</translation>
    </message>
    <message>
      <source>Traditional Chinese (Big5)</source>
      <translation>繁体中文（Big5）</translation>
    </message>
  </context>
  <context>
    <name>Signing</name>
    <message>
      <source>Not signed. {}</source>
      <translation>未签发。{}</translation>
    </message>
    <message>
      <source>Not signed: the images are still loading.</source>
      <translation>未签发：图像仍在加载。</translation>
    </message>
    <message>
      <source>Not signed: this report has only just appeared.</source>
      <translation>未签发：此报告刚刚显示，请先核对。</translation>
    </message>
    <message>
      <source>The report is marked preliminary.</source>
      <translation>已提交为初步报告。</translation>
    </message>
    <message>
      <source>The report is parked.</source>
      <translation>报告已暂存。</translation>
    </message>
    <message>
      <source>This study stays open, because its report is not saved.</source>
      <translation>报告尚未保存，因此仍停留在本检查。</translation>
    </message>
    <message>
      <source>{} Once it is back, you will see whether the report is signed.</source>
      <translation>{} 连接恢复后即可看到报告是否已签发。</translation>
    </message>
  </context>
  <context>
    <name>SpareCopy</name>
    <message>
      <source>Save a copy of your text</source>
      <translation>保存文字副本</translation>
    </message>
  </context>
  <context>
    <name>StationDialog</name>
    <message>
      <source>&amp;AE title</source>
      <translation>AE Title(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Callers</source>
      <translation>允许的发送方(&amp;C)</translation>
    </message>
    <message>
      <source>&amp;Port</source>
      <translation>端口(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Receive studies</source>
      <translation>接收检查(&amp;R)</translation>
    </message>
    <message>
      <source>127.0.0.1 is this computer only; 0.0.0.0 is the whole network.</source>
      <translation>127.0.0.1 表示仅限本机，0.0.0.0 表示整个网络。</translation>
    </message>
    <message>
      <source>Authority</source>
      <translation>CA 证书</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Certificate</source>
      <translation>证书</translation>
    </message>
    <message>
      <source>Choose…</source>
      <translation>选择…</translation>
    </message>
    <message>
      <source>L&amp;isten at</source>
      <translation>监听地址(&amp;I)</translation>
    </message>
    <message>
      <source>One a line: TITLE, or TITLE@IP-ADDRESS</source>
      <translation>每行一个：AE Title，或 AE Title@IP 地址</translation>
    </message>
    <message>
      <source>Only over T&amp;LS</source>
      <translation>仅限 TLS(&amp;L)</translation>
    </message>
    <message>
      <source>Private key</source>
      <translation>私钥</translation>
    </message>
    <message>
      <source>Receiver</source>
      <translation>接收服务</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>TLS files (PEM)</source>
      <translation>TLS 文件（PEM）</translation>
    </message>
    <message>
      <source>This station</source>
      <translation>本工作站</translation>
    </message>
    <message>
      <source>With an authority, callers too must show a certificate from it.</source>
      <translation>设置 CA 证书后，发送方也必须出示该 CA 签发的证书。</translation>
    </message>
  </context>
  <context>
    <name>StatusBar</name>
    <message>
      <source>Already here: {}.</source>
      <translation>已存在 {} 个。</translation>
    </message>
    <message>
      <source>Drafts need a radiologist's review. This is not a certified medical device.</source>
      <translation>草稿须经放射科医师审核。本软件不是经注册认证的医疗器械。</translation>
    </message>
    <message>
      <source>Import finished.</source>
      <translation>导入完成。</translation>
    </message>
    <message>
      <source>Import stopped.</source>
      <translation>导入已停止。</translation>
    </message>
    <message>
      <source>Model not running</source>
      <translation>模型未运行</translation>
    </message>
    <message>
      <source>Model ready</source>
      <translation>模型就绪</translation>
    </message>
    <message>
      <source>Model starting…</source>
      <translation>模型启动中…</translation>
    </message>
    <message>
      <source>New images: {}.</source>
      <translation>新增图像 {} 幅。</translation>
    </message>
    <message>
      <source>New reports: {}.</source>
      <translation>新增报告 {} 份。</translation>
    </message>
    <message>
      <source>New studies: {}.</source>
      <translation>新增检查 {} 个。</translation>
    </message>
    <message>
      <source>Not images: {}.</source>
      <translation>非图像文件 {} 个。</translation>
    </message>
    <message>
      <source>Stop import</source>
      <translation>停止导入</translation>
    </message>
    <message>
      <source>The model stopped, and is restarting…</source>
      <translation>模型已中止，正在重启…</translation>
    </message>
  </context>
  <context>
    <name>StudyCommands</name>
    <message>
      <source>&amp;Find a study</source>
      <translation>查找检查(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Next unread</source>
      <translation>下一例待写检查(&amp;N)</translation>
    </message>
    <message>
      <source>&amp;Urgent</source>
      <translation>加急(&amp;U)</translation>
    </message>
    <message>
      <source>Filter and &amp;sort</source>
      <translation>筛选与排序(&amp;S)</translation>
    </message>
    <message>
      <source>Show &amp;all studies</source>
      <translation>显示全部检查(&amp;A)</translation>
    </message>
    <message>
      <source>Take &amp;over this study</source>
      <translation>接管本检查(&amp;O)</translation>
    </message>
  </context>
  <context>
    <name>StudyDelegate</name>
    <message>
      <source>No ID</source>
      <translation>无患者号</translation>
    </message>
    <message>
      <source>URGENT</source>
      <translation>加急</translation>
    </message>
  </context>
  <context>
    <name>StudyFlags</name>
    <message>
      <source>A view arrived after this report was begun. Read it too.</source>
      <translation>开始书写报告后又收到新图像，请一并阅片。</translation>
    </message>
    <message>
      <source>A view arrived after this report was signed.</source>
      <translation>报告签发后又收到新图像。</translation>
    </message>
    <message>
      <source>A view is missing: {} could not be read.</source>
      <translation>图像缺失：无法读取 {}。</translation>
    </message>
    <message>
      <source>An image here has the same UID as an image of {}.</source>
      <translation>本检查中有一幅图像与 {} 的图像 UID 相同。</translation>
    </message>
    <message>
      <source>An image was rejected as taken under the wrong order, and is set aside.</source>
      <translation>一幅图像因选错申请单而被作废，不再显示。</translation>
    </message>
    <message>
      <source>An image was rejected for its quality, and is set aside.</source>
      <translation>一幅图像因质量问题被作废，不再显示。</translation>
    </message>
    <message>
      <source>An image was rejected for patient safety reasons, and is set aside.</source>
      <translation>一幅图像因患者安全原因被作废，不再显示。</translation>
    </message>
    <message>
      <source>Bring it back…</source>
      <translation>恢复…</translation>
    </message>
    <message>
      <source>Check that nothing in the report rests on it.</source>
      <translation>请确认报告中没有依据该图像的内容。</translation>
    </message>
    <message>
      <source>ID {}</source>
      <translation>患者号 {}</translation>
    </message>
    <message>
      <source>More views of this study are in a second study of this patient. Read that too.</source>
      <translation>本检查还有图像位于该患者的另一项检查中，请一并阅片。</translation>
    </message>
    <message>
      <source>This accession number is also on another study, of {}.</source>
      <translation>此检查号还用于另一项检查，患者为 {}。</translation>
    </message>
    <message>
      <source>This patient ID is also in use for {}. The two were not merged.</source>
      <translation>此患者号同时被 {} 使用，两者未合并。</translation>
    </message>
    <message>
      <source>This report was begun for another patient. Read it through again.</source>
      <translation>此报告最初是为另一名患者书写的，请重新通读。</translation>
    </message>
    <message>
      <source>This report was signed before that. Check it, and add an addendum.</source>
      <translation>本报告在此之前已签署。请复核并添加补充报告。</translation>
    </message>
    <message>
      <source>This report was signed while the study was filed under {}.</source>
      <translation>此报告签发时，检查归在 {} 名下。</translation>
    </message>
    <message>
      <source>This study was removed, and was then sent again with a new image. Check that every image is this patient's. {who} removed it. Reason: {reason}</source>
      <translation>此检查曾被移除，之后连同新图像再次送达。请确认每幅图像都属于该患者。移除人：{who}。原因：{reason}</translation>
    </message>
    <message>
      <source>This study's UID is also in use for {}. The two were not merged.</source>
      <translation>此检查的 UID 同时被 {} 使用，两者未合并。</translation>
    </message>
    <message>
      <source>Two of this patient's images have one UID. Both were kept.</source>
      <translation>该患者有两幅图像的 UID 相同，均已保留。</translation>
    </message>
    <message>
      <source>an unnamed patient</source>
      <translation>无名患者</translation>
    </message>
    <message>
      <source>born {}</source>
      <translation>出生日期 {}</translation>
    </message>
    <message>
      <source>no ID</source>
      <translation>无患者号</translation>
    </message>
    <message>
      <source>{who} filed these images under this patient. Reason: {reason}</source>
      <translation>{who} 将这些图像归入此患者名下。原因：{reason}</translation>
    </message>
    <message>
      <source>{who} moved this study here. Its image files name {patient}. Reason: {reason}</source>
      <translation>{who} 将此检查改归此患者。其图像文件记载的患者为 {patient}。原因：{reason}</translation>
    </message>
    <message>
      <source>{who} removed this study. Reason: {reason}</source>
      <translation>{who} 移除了此检查。原因：{reason}</translation>
    </message>
  </context>
  <context>
    <name>StudyTable</name>
    <message>
      <source>Worklist</source>
      <translation>检查列表</translation>
    </message>
  </context>
  <context>
    <name>StudyViewer</name>
    <message>
      <source>Bring the
images back</source>
      <translation>收回
图像窗口</translation>
    </message>
    <message>
      <source>Images</source>
      <translation>图像</translation>
    </message>
    <message>
      <source>Loading images…</source>
      <translation>正在加载图像…</translation>
    </message>
    <message>
      <source>This study has no images.</source>
      <translation>本检查没有图像。</translation>
    </message>
  </context>
  <context>
    <name>StudyWords</name>
    <message>
      <source>, </source>
      <translation>，</translation>
    </message>
    <message>
      <source>1 view</source>
      <translation>1 幅</translation>
    </message>
    <message>
      <source>Accession {}</source>
      <translation>检查号 {}</translation>
    </message>
    <message>
      <source>Addendum not signed</source>
      <translation>补充报告未签发</translation>
    </message>
    <message>
      <source>Born {}</source>
      <translation>出生日期 {}</translation>
    </message>
    <message>
      <source>Female</source>
      <translation>女</translation>
    </message>
    <message>
      <source>For comparison</source>
      <translation>仅供对比</translation>
    </message>
    <message>
      <source>Has a warning about its identity or its views</source>
      <translation>有关于身份或图像的警告</translation>
    </message>
    <message>
      <source>ID {}</source>
      <translation>患者号 {}</translation>
    </message>
    <message>
      <source>In progress</source>
      <translation>书写中</translation>
    </message>
    <message>
      <source>Male</source>
      <translation>男</translation>
    </message>
    <message>
      <source>No images</source>
      <translation>无图像</translation>
    </message>
    <message>
      <source>Open: {}</source>
      <translation>正在阅片：{}</translation>
    </message>
    <message>
      <source>Other</source>
      <translation>其他</translation>
    </message>
    <message>
      <source>Parked</source>
      <translation>已暂存</translation>
    </message>
    <message>
      <source>Preliminary</source>
      <translation>初步报告</translation>
    </message>
    <message>
      <source>Removed</source>
      <translation>已移除</translation>
    </message>
    <message>
      <source>Signed</source>
      <translation>已签发</translation>
    </message>
    <message>
      <source>Study {}</source>
      <translation>检查 {}</translation>
    </message>
    <message>
      <source>Unnamed patient</source>
      <translation>无名患者</translation>
    </message>
    <message>
      <source>Unnamed reader</source>
      <translation>未署名医师</translation>
    </message>
    <message>
      <source>Unread</source>
      <translation>待写</translation>
    </message>
    <message>
      <source>{reader} at {station}</source>
      <translation>{reader}（{station}）</translation>
    </message>
    <message>
      <source>{} d</source>
      <translation>{} 天</translation>
    </message>
    <message>
      <source>{} h</source>
      <translation>{} 小时</translation>
    </message>
    <message>
      <source>{} min</source>
      <translation>{} 分钟</translation>
    </message>
    <message>
      <source>{} mo</source>
      <translation>{} 个月</translation>
    </message>
    <message>
      <source>{} views</source>
      <translation>{} 幅</translation>
    </message>
    <message>
      <source>{} y</source>
      <translation>{} 岁</translation>
    </message>
  </context>
  <context>
    <name>SuggestionDetail</name>
    <message>
      <source>Accepting merges that into {}</source>
      <translation>采纳后会将其并入{}</translation>
    </message>
    <message>
      <source>Accepting rewords the template.</source>
      <translation>采纳后将改写该模板。</translation>
    </message>
    <message>
      <source>In {times} of {offered} drafts, this was signed in place of {old}</source>
      <translation>在 {offered} 份草稿中，有 {times} 份签发时用此句替换了{old}</translation>
    </message>
    <message>
      <source>It looks like a duplicate of {} Accepting merges it into that.</source>
      <translation>疑与{}重复，采纳后将并入该模板组。</translation>
    </message>
    <message>
      <source>No template says this. Accepting makes it a new group.</source>
      <translation>现有模板中没有此内容，采纳后将新建一个模板组。</translation>
    </message>
    <message>
      <source>Reports</source>
      <translation>报告数</translation>
    </message>
    <message>
      <source>Suggested wordings</source>
      <translation>建议的表述</translation>
    </message>
    <message>
      <source>These say the same as {} Accepting adds them to that group.</source>
      <translation>这些表述与{}含义相同，采纳后将加入该模板组。</translation>
    </message>
    <message>
      <source>Wordings</source>
      <translation>表述</translation>
    </message>
  </context>
  <context>
    <name>TemplateDialog</name>
    <message>
      <source>&amp;Anatomy</source>
      <translation>部位(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Shortcut</source>
      <translation>快捷码(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;Wording</source>
      <translation>表述(&amp;W)</translation>
    </message>
    <message>
      <source>A word that expands to the wording as you type</source>
      <translation>输入后可自动展开为该表述的简码</translation>
    </message>
    <message>
      <source>As the wording suggests</source>
      <translation>根据表述自动判断</translation>
    </message>
    <message>
      <source>Edit template</source>
      <translation>编辑模板</translation>
    </message>
    <message>
      <source>Fields to fill in: [left|right|bilateral] for a choice, [# mm] for a size.</source>
      <translation>填空项写法：[左侧|右侧|双侧] 表示选项，[# mm] 表示大小。</translation>
    </message>
    <message>
      <source>New template</source>
      <translation>新建模板</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Save anyway</source>
      <translation>仍然保存</translation>
    </message>
    <message>
      <source>The model may choose it for a draft</source>
      <translation>允许模型在草稿中选用</translation>
    </message>
  </context>
  <context>
    <name>TemplateStore</name>
    <message>
      <source>Unnamed reader</source>
      <translation>未署名医师</translation>
    </message>
  </context>
  <context>
    <name>TemplateWords</name>
    <message>
      <source>; </source>
      <translation>；</translation>
    </message>
    <message>
      <source>All of that was in an earlier wording.</source>
      <translation>以上均为改写前的使用情况。</translation>
    </message>
    <message>
      <source>As now worded, {}: kept {}, edited {}, deleted {}.</source>
      <translation>现表述调用 {} 次：保留 {} 次，修改 {} 次，删除 {} 次。</translation>
    </message>
    <message>
      <source>Denies: {}</source>
      <translation>否定：{}</translation>
    </message>
    <message>
      <source>Kept, but not offered: reports here are in another language.</source>
      <translation>已保留但不提供：本工作区的报告使用另一种语言。</translation>
    </message>
    <message>
      <source>Merged into {}</source>
      <translation>已并入{}</translation>
    </message>
    <message>
      <source>No signed report had it in its draft.</source>
      <translation>尚无已签发报告的草稿用过此模板。</translation>
    </message>
    <message>
      <source>No signed report says this.</source>
      <translation>尚无已签发报告含有此内容。</translation>
    </message>
    <message>
      <source>Not yet learned: offered as you type and in the checklist. The model can choose it after the next fine-tuning.</source>
      <translation>尚未学习：可在输入联想和征象清单中使用，下次微调后模型即可选用。</translation>
    </message>
    <message>
      <source>Offered as you type; the model does not choose it.</source>
      <translation>仅在输入时联想，模型不会选用。</translation>
    </message>
    <message>
      <source>Retired: no longer offered.</source>
      <translation>已停用，不再提供。</translation>
    </message>
    <message>
      <source>Retrieved {}: kept {}, edited {}, deleted {}.</source>
      <translation>调用 {} 次：保留 {} 次，修改 {} 次，删除 {} 次。</translation>
    </message>
    <message>
      <source>Shortcut: {}</source>
      <translation>快捷码：{}</translation>
    </message>
    <message>
      <source>Signed reports: {}. Double-click one to open it.</source>
      <translation>已签发报告 {} 份，双击可打开。</translation>
    </message>
    <message>
      <source>States: {}</source>
      <translation>肯定：{}</translation>
    </message>
    <message>
      <source>Suspects: {}</source>
      <translation>可疑：{}</translation>
    </message>
  </context>
  <context>
    <name>TemplatesView</name>
    <message>
      <source>&amp;Find</source>
      <translation>查找(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Import…</source>
      <translation>导入(&amp;I)…</translation>
    </message>
    <message>
      <source>&amp;Redo</source>
      <translation>重做(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Undo</source>
      <translation>撤销(&amp;U)</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>E&amp;xport…</source>
      <translation>导出(&amp;X)…</translation>
    </message>
    <message>
      <source>History</source>
      <translation>历史记录</translation>
    </message>
    <message>
      <source>Library</source>
      <translation>模板库</translation>
    </message>
    <message>
      <source>Next ta&amp;b</source>
      <translation>下一个选项卡(&amp;B)</translation>
    </message>
    <message>
      <source>Or&amp;der of anatomy…</source>
      <translation>部位顺序(&amp;D)…</translation>
    </message>
    <message>
      <source>Reading signed reports… {}</source>
      <translation>正在读取已签发报告… {}</translation>
    </message>
    <message>
      <source>Signed reports: {}</source>
      <translation>已签发报告：{} 份</translation>
    </message>
    <message>
      <source>Signed reports: {}. Left out, in another language: {}</source>
      <translation>已签发报告：{} 份，另有 {} 份因语言不同未纳入</translation>
    </message>
    <message>
      <source>Suggestions</source>
      <translation>建议</translation>
    </message>
    <message>
      <source>Suggestions ({})</source>
      <translation>建议（{}）</translation>
    </message>
    <message>
      <source>{}: {}</source>
      <translation>{}：{}</translation>
    </message>
  </context>
  <context>
    <name>Ticking</name>
    <message>
      <source>Assessed by the model</source>
      <translation>模型已评估</translation>
    </message>
    <message>
      <source>Not assessed: look for these yourself</source>
      <translation>模型未评估：请自行观察</translation>
    </message>
    <message>
      <source>Templates that the model has not learned yet</source>
      <translation>模型尚未学习的模板</translation>
    </message>
    <message>
      <source>Tick what you see</source>
      <translation>请勾选所见征象</translation>
    </message>
    <message>
      <source>{}: no template describes it. Write it in your own words.</source>
      <translation>{}：没有描述该征象的模板，请自行书写。</translation>
    </message>
    <message>
      <source>{}: your own sentence says otherwise, and was left: “{}”</source>
      <translation>{}：您写的句子与此不符，已原样保留：“{}”</translation>
    </message>
  </context>
  <context>
    <name>Tile</name>
    <message>
      <source>AP</source>
      <translation>前后位</translation>
    </message>
    <message>
      <source>Bone image</source>
      <translation>骨组织像</translation>
    </message>
    <message>
      <source>Frontal</source>
      <translation>正位</translation>
    </message>
    <message>
      <source>Lateral</source>
      <translation>侧位</translation>
    </message>
    <message>
      <source>Missing</source>
      <translation>缺失</translation>
    </message>
    <message>
      <source>PA</source>
      <translation>后前位</translation>
    </message>
    <message>
      <source>Portable</source>
      <translation>床旁</translation>
    </message>
    <message>
      <source>Raw (for processing)</source>
      <translation>原始图像（待处理）</translation>
    </message>
    <message>
      <source>Say which view this is</source>
      <translation>指定本图像的体位</translation>
    </message>
    <message>
      <source>Soft-tissue image</source>
      <translation>软组织像</translation>
    </message>
    <message>
      <source>Subtraction image</source>
      <translation>减影图像</translation>
    </message>
    <message>
      <source>This view cannot be shown.</source>
      <translation>无法显示此图像。</translation>
    </message>
    <message>
      <source>Unknown view</source>
      <translation>体位不明</translation>
    </message>
    <message>
      <source>view {} of {}</source>
      <translation>第 {} 幅，共 {} 幅</translation>
    </message>
    <message>
      <source>{} (guessed)</source>
      <translation>{}（推测）</translation>
    </message>
  </context>
  <context>
    <name>ToldRow</name>
    <message>
      <source>Name, and how</source>
      <translation>接收人及通知方式</translation>
    </message>
    <message>
      <source>Told</source>
      <translation>已通知</translation>
    </message>
    <message>
      <source>When they were told</source>
      <translation>通知时间</translation>
    </message>
    <message>
      <source>Who was told</source>
      <translation>通知对象</translation>
    </message>
  </context>
  <context>
    <name>TopBar</name>
    <message>
      <source>Go to the worklist</source>
      <translation>转到检查列表</translation>
    </message>
    <message>
      <source>Reading: {}</source>
      <translation>阅片医师：{}</translation>
    </message>
    <message>
      <source>Switch user</source>
      <translation>切换用户</translation>
    </message>
    <message>
      <source>Training</source>
      <translation>训练</translation>
    </message>
    <message>
      <source>Training ({})</source>
      <translation>训练（{}）</translation>
    </message>
    <message>
      <source>Who is reading?</source>
      <translation>选择阅片医师</translation>
    </message>
    <message>
      <source>{} urgent</source>
      <translation>加急 {} 例</translation>
    </message>
  </context>
  <context>
    <name>TrailDialog</name>
    <message>
      <source>A report from outside</source>
      <translation>外来报告</translation>
    </message>
    <message>
      <source>Addendum signed</source>
      <translation>签发补充报告</translation>
    </message>
    <message>
      <source>Audit trail</source>
      <translation>审计记录</translation>
    </message>
    <message>
      <source>Brought back</source>
      <translation>恢复</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Copied</source>
      <translation>复制</translation>
    </message>
    <message>
      <source>Details</source>
      <translation>详细信息</translation>
    </message>
    <message>
      <source>Exported</source>
      <translation>导出</translation>
    </message>
    <message>
      <source>For comparison</source>
      <translation>仅供对比</translation>
    </message>
    <message>
      <source>For its quality</source>
      <translation>因质量问题</translation>
    </message>
    <message>
      <source>For patient safety reasons</source>
      <translation>因患者安全原因</translation>
    </message>
    <message>
      <source>Format: {}</source>
      <translation>格式：{}</translation>
    </message>
    <message>
      <source>From the outbox</source>
      <translation>来自发送队列</translation>
    </message>
    <message>
      <source>From {patient}: {reason}</source>
      <translation>原患者 {patient}：{reason}</translation>
    </message>
    <message>
      <source>Identity checked</source>
      <translation>已核对身份</translation>
    </message>
    <message>
      <source>Image rejected</source>
      <translation>图像已作废</translation>
    </message>
    <message>
      <source>Images: {}</source>
      <translation>图像：{} 幅</translation>
    </message>
    <message>
      <source>Imported</source>
      <translation>导入</translation>
    </message>
    <message>
      <source>Imported as signed</source>
      <translation>作为已签发报告导入</translation>
    </message>
    <message>
      <source>Marked preliminary</source>
      <translation>提交初步报告</translation>
    </message>
    <message>
      <source>Moved</source>
      <translation>改归其他患者</translation>
    </message>
    <message>
      <source>Not signed</source>
      <translation>未签发</translation>
    </message>
    <message>
      <source>Nothing is on record yet.</source>
      <translation>暂无记录。</translation>
    </message>
    <message>
      <source>Opened for printing</source>
      <translation>打开以供打印</translation>
    </message>
    <message>
      <source>Preliminary</source>
      <translation>初步报告</translation>
    </message>
    <message>
      <source>Problem acknowledged</source>
      <translation>已知悉问题</translation>
    </message>
    <message>
      <source>Removed</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Sent</source>
      <translation>发送</translation>
    </message>
    <message>
      <source>Signed</source>
      <translation>签发</translation>
    </message>
    <message>
      <source>Station</source>
      <translation>工作站</translation>
    </message>
    <message>
      <source>Taken over</source>
      <translation>接管</translation>
    </message>
    <message>
      <source>Taken under the wrong order</source>
      <translation>选错申请单</translation>
    </message>
    <message>
      <source>The PACS did not confirm the patient</source>
      <translation>PACS 未确认患者身份</translation>
    </message>
    <message>
      <source>To {}</source>
      <translation>发往 {}</translation>
    </message>
    <message>
      <source>Version {}</source>
      <translation>第 {} 版</translation>
    </message>
    <message>
      <source>Viewed</source>
      <translation>查看</translation>
    </message>
    <message>
      <source>What</source>
      <translation>操作</translation>
    </message>
    <message>
      <source>When</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Who</source>
      <translation>操作人</translation>
    </message>
    <message>
      <source>an unnamed patient</source>
      <translation>无名患者</translation>
    </message>
  </context>
  <context>
    <name>Trainer</name>
    <message>
      <source>&amp;Cancel the run</source>
      <translation>取消训练(&amp;C)</translation>
    </message>
    <message>
      <source>&amp;Discard the unfinished run</source>
      <translation>放弃未完成的训练(&amp;D)</translation>
    </message>
    <message>
      <source>&amp;Fine-tune, or resume</source>
      <translation>开始或继续微调(&amp;F)</translation>
    </message>
    <message>
      <source>{} The model in use is unchanged.</source>
      <translation>{} 当前模型未改变。</translation>
    </message>
  </context>
  <context>
    <name>TrainingPage</name>
    <message>
      <source>Excluded &amp;studies…</source>
      <translation>已排除的检查(&amp;S)…</translation>
    </message>
    <message>
      <source>done</source>
      <translation>已完成</translation>
    </message>
    <message>
      <source>failed</source>
      <translation>失败</translation>
    </message>
    <message>
      <source>running</source>
      <translation>进行中</translation>
    </message>
  </context>
  <context>
    <name>TrainingView</name>
    <message>
      <source>Activate</source>
      <translation>启用</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>Excluded studies…</source>
      <translation>已排除的检查…</translation>
    </message>
    <message>
      <source>Export…</source>
      <translation>导出…</translation>
    </message>
    <message>
      <source>Go back to model {}</source>
      <translation>回退到模型 {}</translation>
    </message>
    <message>
      <source>Import…</source>
      <translation>导入…</translation>
    </message>
    <message>
      <source>In use</source>
      <translation>使用中</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Models</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Origin</source>
      <translation>来源</translation>
    </message>
    <message>
      <source>Recommended</source>
      <translation>建议启用</translation>
    </message>
    <message>
      <source>Reports</source>
      <translation>报告数</translation>
    </message>
    <message>
      <source>Roll back</source>
      <translation>回退</translation>
    </message>
    <message>
      <source>State</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>Verdict</source>
      <translation>评估结论</translation>
    </message>
    <message>
      <source>When</source>
      <translation>时间</translation>
    </message>
  </context>
  <context>
    <name>TrainingWords</name>
    <message>
      <source>A better model is waiting to be activated.</source>
      <translation>有一个更好的模型等待启用。</translation>
    </message>
    <message>
      <source>A run could not be judged yet. About one patient in four is held out for the verdict, which takes {} reports and has {}.</source>
      <translation>目前还无法评估训练效果。约四分之一的患者留作评估，评估需要 {} 份报告，现有 {} 份。</translation>
    </message>
    <message>
      <source>A run is hardly worth it yet. Reports signed since the last one: {}.</source>
      <translation>暂时不必训练：上次训练后仅新签发了 {} 份报告。</translation>
    </message>
    <message>
      <source>A run is hardly worth it: the drafts need little correcting.</source>
      <translation>不必训练：草稿需要修改的地方已经很少。</translation>
    </message>
    <message>
      <source>A run is worth it: {} reports are new. Drafts change only if you activate it.</source>
      <translation>建议训练：有 {} 份新报告。启用新模型后草稿才会改变。</translation>
    </message>
    <message>
      <source>A run on {} reports stopped before its end, and can go on from there.</source>
      <translation>一次使用 {} 份报告的训练中途停止，可从中断处继续。</translation>
    </message>
    <message>
      <source>All signed by {}.</source>
      <translation>均由 {} 签发。</translation>
    </message>
    <message>
      <source>Better</source>
      <translation>更好</translation>
    </message>
    <message>
      <source>Corrections in 100 words, by day</source>
      <translation>每百词修改数（按日）</translation>
    </message>
    <message>
      <source>Corrections in 100 words, by month</source>
      <translation>每百词修改数（按月）</translation>
    </message>
    <message>
      <source>Corrections in 100 words, by week</source>
      <translation>每百词修改数（按周）</translation>
    </message>
    <message>
      <source>Detection changed for: {}.</source>
      <translation>以下征象的识别有调整：{}。</translation>
    </message>
    <message>
      <source>Fine-tuned by {}</source>
      <translation>由 {} 微调</translation>
    </message>
    <message>
      <source>Fine-tuning needs reports of more patients.</source>
      <translation>微调需要更多患者的报告。</translation>
    </message>
    <message>
      <source>Imported by {}</source>
      <translation>由 {} 导入</translation>
    </message>
    <message>
      <source>It came with the app, and has seen none of your reports.</source>
      <translation>这是软件自带的模型，未学习过本院的报告。</translation>
    </message>
    <message>
      <source>It is in use, activated by {} on {:%Y-%m-%d %H:%M}.</source>
      <translation>正在使用，由 {} 于 {:%Y-%m-%d %H:%M} 启用。</translation>
    </message>
    <message>
      <source>It is in use.</source>
      <translation>正在使用。</translation>
    </message>
    <message>
      <source>It was trained elsewhere, and has no verdict on your reports.</source>
      <translation>此模型在别处训练，尚未用本院的报告评估。</translation>
    </message>
    <message>
      <source>Learned from {} reports; judged on {} of other patients.</source>
      <translation>学习了 {} 份报告，并用其他患者的 {} 份报告评估。</translation>
    </message>
    <message>
      <source>Left out: {}.</source>
      <translation>未纳入：{}。</translation>
    </message>
    <message>
      <source>Looking for a GPU…</source>
      <translation>正在检测 GPU…</translation>
    </message>
    <message>
      <source>Model {0}</source>
      <translation>模型 {0}</translation>
    </message>
    <message>
      <source>Model {0} is better than {1}</source>
      <translation>模型 {0} 优于 {1}</translation>
    </message>
    <message>
      <source>Model {0} is worse than {1}</source>
      <translation>模型 {0} 不如 {1}</translation>
    </message>
    <message>
      <source>Model {} stays in use.</source>
      <translation>仍使用模型 {}。</translation>
    </message>
    <message>
      <source>New templates: {}. Reworded: {}.</source>
      <translation>新增模板 {} 个，改写 {} 个。</translation>
    </message>
    <message>
      <source>No preference: {}.</source>
      <translation>难分优劣 {} 例。</translation>
    </message>
    <message>
      <source>Starter</source>
      <translation>内置模型</translation>
    </message>
    <message>
      <source>The new model was preferred in {} of {}: {:.0%} ({:.0%} to {:.0%}). {}</source>
      <translation>{1} 例中有 {0} 例更认可新模型：{2:.0%}（{3:.0%}～{4:.0%}）。{5}</translation>
    </message>
    <message>
      <source>Too few reports to tell whether {0} is better than {1}</source>
      <translation>报告太少，无法判断 {0} 是否优于 {1}</translation>
    </message>
    <message>
      <source>Too few reports: fine-tuning needs {} signed ones with findings and images.</source>
      <translation>报告太少：微调至少需要 {} 份含影像所见和图像的已签发报告。</translation>
    </message>
    <message>
      <source>Too few to tell</source>
      <translation>样本不足</translation>
    </message>
    <message>
      <source>Trains on the CPU.</source>
      <translation>使用 CPU 训练。</translation>
    </message>
    <message>
      <source>Trains on the GPU.</source>
      <translation>使用 GPU 训练。</translation>
    </message>
    <message>
      <source>Worse</source>
      <translation>更差</translation>
    </message>
    <message>
      <source>{count} {reason}</source>
      <translation>{reason} {count} 份</translation>
    </message>
  </context>
  <context>
    <name>Trouble</name>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>{} Check that your last step took effect, and start HRGR again soon.</source>
      <translation>{} 请确认上一步操作已生效，并尽快重新启动 HRGR。</translation>
    </message>
  </context>
  <context>
    <name>Tuning</name>
    <message>
      <source>The run cannot go on, as its model or its studies have changed.</source>
      <translation>所用模型或检查已发生变化，本次训练无法继续。</translation>
    </message>
    <message>
      <source>The training process could not be started.</source>
      <translation>无法启动训练进程。</translation>
    </message>
    <message>
      <source>The training process stopped; it may have run out of memory.</source>
      <translation>训练进程已中止，可能是内存不足。</translation>
    </message>
  </context>
  <context>
    <name>VerdictPanel</name>
    <message>
      <source>Change</source>
      <translation>变化</translation>
    </message>
    <message>
      <source>Compare blind…</source>
      <translation>盲法对比…</translation>
    </message>
    <message>
      <source>New model</source>
      <translation>新模型</translation>
    </message>
    <message>
      <source>No study is left on which the drafts differ and you have not voted.</source>
      <translation>两份草稿不同的检查您都已评判过。</translation>
    </message>
    <message>
      <source>Old model</source>
      <translation>原模型</translation>
    </message>
    <message>
      <source>On held-out patients (95% intervals)</source>
      <translation>留出患者上的结果（95% 置信区间）</translation>
    </message>
    <message>
      <source>Scores</source>
      <translation>评分</translation>
    </message>
    <message>
      <source>better</source>
      <translation>改善</translation>
    </message>
    <message>
      <source>none</source>
      <translation>无</translation>
    </message>
    <message>
      <source>worse</source>
      <translation>变差</translation>
    </message>
  </context>
  <context>
    <name>Viewer</name>
    <message>
      <source>A newer study</source>
      <translation>更近的检查</translation>
    </message>
    <message>
      <source>Actual pixels, 1:1</source>
      <translation>原始大小（1:1）</translation>
    </message>
    <message>
      <source>An older study</source>
      <translation>更早的检查</translation>
    </message>
    <message>
      <source>Angle</source>
      <translation>角度</translation>
    </message>
    <message>
      <source>Arrow</source>
      <translation>箭头</translation>
    </message>
    <message>
      <source>Between this study and the earlier one</source>
      <translation>在本次检查与历史检查之间切换</translation>
    </message>
    <message>
      <source>Box</source>
      <translation>矩形</translation>
    </message>
    <message>
      <source>Brighter</source>
      <translation>调亮</translation>
    </message>
    <message>
      <source>Cancel drawing, or deselect</source>
      <translation>取消绘制或取消选择</translation>
    </message>
    <message>
      <source>Cardiothoracic ratio</source>
      <translation>心胸比</translation>
    </message>
    <message>
      <source>Compare with an earlier study</source>
      <translation>与历史检查对比</translation>
    </message>
    <message>
      <source>Corner text</source>
      <translation>四角信息</translation>
    </message>
    <message>
      <source>Darker</source>
      <translation>调暗</translation>
    </message>
    <message>
      <source>Delete the annotation</source>
      <translation>删除标注</translation>
    </message>
    <message>
      <source>Drag to pan</source>
      <translation>拖动平移</translation>
    </message>
    <message>
      <source>Drag to window</source>
      <translation>拖动调窗</translation>
    </message>
    <message>
      <source>Ellipse</source>
      <translation>椭圆</translation>
    </message>
    <message>
      <source>Enlarge this view</source>
      <translation>单幅显示</translation>
    </message>
    <message>
      <source>Fit</source>
      <translation>适应窗口</translation>
    </message>
    <message>
      <source>Flip left to right</source>
      <translation>水平翻转</translation>
    </message>
    <message>
      <source>Flip top to bottom</source>
      <translation>垂直翻转</translation>
    </message>
    <message>
      <source>Hide or show annotations</source>
      <translation>隐藏或显示标注</translation>
    </message>
    <message>
      <source>Images in their own window</source>
      <translation>在独立窗口中显示图像</translation>
    </message>
    <message>
      <source>Invert</source>
      <translation>反色</translation>
    </message>
    <message>
      <source>Label the annotation</source>
      <translation>为标注命名</translation>
    </message>
    <message>
      <source>Length</source>
      <translation>长度</translation>
    </message>
    <message>
      <source>Less contrast</source>
      <translation>降低对比度</translation>
    </message>
    <message>
      <source>Link to the sentence at the cursor, or unlink</source>
      <translation>关联到光标所在的句子，或取消关联</translation>
    </message>
    <message>
      <source>Look down</source>
      <translation>视野下移</translation>
    </message>
    <message>
      <source>Look left</source>
      <translation>视野左移</translation>
    </message>
    <message>
      <source>Look right</source>
      <translation>视野右移</translation>
    </message>
    <message>
      <source>Look up</source>
      <translation>视野上移</translation>
    </message>
    <message>
      <source>Make the model's region an annotation</source>
      <translation>将模型标出的区域转为标注</translation>
    </message>
    <message>
      <source>More contrast</source>
      <translation>提高对比度</translation>
    </message>
    <message>
      <source>Next view</source>
      <translation>下一幅</translation>
    </message>
    <message>
      <source>Previous view</source>
      <translation>上一幅</translation>
    </message>
    <message>
      <source>Put the measurement in the report</source>
      <translation>将测量值写入报告</translation>
    </message>
    <message>
      <source>Redo an annotation change</source>
      <translation>重做标注操作</translation>
    </message>
    <message>
      <source>Reset this view</source>
      <translation>重置本图像</translation>
    </message>
    <message>
      <source>Rotate left</source>
      <translation>逆时针旋转</translation>
    </message>
    <message>
      <source>Rotate right</source>
      <translation>顺时针旋转</translation>
    </message>
    <message>
      <source>Select the next annotation</source>
      <translation>选择下一个标注</translation>
    </message>
    <message>
      <source>Swap frontal and lateral</source>
      <translation>交换正位与侧位</translation>
    </message>
    <message>
      <source>Take the model's cardiothoracic ratio</source>
      <translation>采用模型测量的心胸比</translation>
    </message>
    <message>
      <source>The model's map</source>
      <translation>模型热图</translation>
    </message>
    <message>
      <source>Undo an annotation change</source>
      <translation>撤销标注操作</translation>
    </message>
    <message>
      <source>Window presets</source>
      <translation>预设窗宽窗位</translation>
    </message>
    <message>
      <source>Zoom and pan both studies together</source>
      <translation>两次检查同步缩放和平移</translation>
    </message>
    <message>
      <source>Zoom in</source>
      <translation>放大</translation>
    </message>
    <message>
      <source>Zoom out</source>
      <translation>缩小</translation>
    </message>
  </context>
  <context>
    <name>Wording</name>
    <message>
      <source>Fill in the findings' fields first.</source>
      <translation>请先填写影像所见中的填空项。</translation>
    </message>
    <message>
      <source>The findings have changed since this impression was made: {}.</source>
      <translation>生成诊断意见后，影像所见已有改动：{}。</translation>
    </message>
    <message>
      <source>There are no findings to draw an impression from.</source>
      <translation>尚无影像所见，无法生成诊断意见。</translation>
    </message>
    <message>
      <source>Your findings were kept, so the normal impression was not used.</source>
      <translation>已保留您写的影像所见，因此未套用正常报告的诊断意见。</translation>
    </message>
  </context>
  <context>
    <name>WordingCommands</name>
    <message>
      <source>&amp;Lead with the wording</source>
      <translation>设为首选表述(&amp;L)</translation>
    </message>
    <message>
      <source>Add a &amp;wording…</source>
      <translation>添加表述(&amp;W)…</translation>
    </message>
    <message>
      <source>Add a wording</source>
      <translation>添加表述</translation>
    </message>
    <message>
      <source>Another way to say the same:</source>
      <translation>含义相同的另一种写法：</translation>
    </message>
    <message>
      <source>Mo&amp;ve the wordings to…</source>
      <translation>将表述移至(&amp;V)…</translation>
    </message>
    <message>
      <source>Move</source>
      <translation>移动</translation>
    </message>
    <message>
      <source>Move to which group?</source>
      <translation>移至哪个模板组？</translation>
    </message>
    <message>
      <source>Remove the wordin&amp;gs</source>
      <translation>移除表述(&amp;G)</translation>
    </message>
    <message>
      <source>S&amp;plit the wordings off</source>
      <translation>将表述拆分为新组(&amp;P)</translation>
    </message>
  </context>
  <context>
    <name>WordingTable</name>
    <message>
      <source>Reports</source>
      <translation>报告数</translation>
    </message>
    <message>
      <source>Wordings</source>
      <translation>表述</translation>
    </message>
  </context>
  <context>
    <name>WordsDialog</name>
    <message>
      <source>&amp;Approve</source>
      <translation>批准(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Mask again</source>
      <translation>重新遮盖(&amp;M)</translation>
    </message>
    <message>
      <source>Approved</source>
      <translation>已批准</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Example</source>
      <translation>示例</translation>
    </message>
    <message>
      <source>Masked</source>
      <translation>被遮盖</translation>
    </message>
    <message>
      <source>Masked words</source>
      <translation>被遮盖的词语</translation>
    </message>
    <message>
      <source>Masked words: {}.</source>
      <translation>被遮盖的词语：{} 个。</translation>
    </message>
    <message>
      <source>Reading the signed reports…</source>
      <translation>正在读取已签发的报告…</translation>
    </message>
    <message>
      <source>Reports</source>
      <translation>报告数</translation>
    </message>
    <message>
      <source>Research exports, suggested templates and models keep only words that are known to be report language. These words of your signed reports are not. Approve those that name no person or place.</source>
      <translation>科研导出、建议模板和模型只保留已知属于报告用语的词语。您已签发的报告中，下列词语不在其列。请批准其中不是人名或地名的词语。</translation>
    </message>
    <message>
      <source>Word</source>
      <translation>词语</translation>
    </message>
  </context>
  <context>
    <name>WorklistModel</name>
    <message>
      <source>Urgent</source>
      <translation>加急</translation>
    </message>
  </context>
  <context>
    <name>WorklistPanel</name>
    <message>
      <source>Mark as urgent</source>
      <translation>标为加急</translation>
    </message>
    <message>
      <source>Name, ID, accession, text</source>
      <translation>姓名、患者号、检查号、内容</translation>
    </message>
    <message>
      <source>No study matches</source>
      <translation>没有符合条件的检查</translation>
    </message>
    <message>
      <source>Not urgent</source>
      <translation>取消加急</translation>
    </message>
    <message>
      <source>Open</source>
      <translation>打开</translation>
    </message>
    <message>
      <source>Search the worklist</source>
      <translation>搜索检查列表</translation>
    </message>
    <message>
      <source>Show all</source>
      <translation>显示全部</translation>
    </message>
    <message>
      <source>Worklist</source>
      <translation>检查列表</translation>
    </message>
    <message>
      <source>{} found</source>
      <translation>找到 {} 例</translation>
    </message>
    <message>
      <source>{} to read</source>
      <translation>待写 {} 例</translation>
    </message>
    <message>
      <source>{} urgent not shown</source>
      <translation>另有 {} 例加急未显示</translation>
    </message>
  </context>
</TS>
